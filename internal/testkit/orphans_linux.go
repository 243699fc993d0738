package testkit

import (
	"os/exec"
	"syscall"
)

// EndWithTest ends a process even if the test panics or times out.
func EndWithTest(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
