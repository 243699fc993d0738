//go:build !linux

package testenv

import "os/exec"

func endWithTest(*exec.Cmd) {}
