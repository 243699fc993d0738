//go:build !linux

package testkit

import "os/exec"

func EndWithTest(*exec.Cmd) {}
