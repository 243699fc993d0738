//go:build !linux

package testkit

import "os/exec"

func endWithTest(*exec.Cmd) {}
