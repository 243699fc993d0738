package testkit

import (
	"os/exec"
	"syscall"
)

// endWithTest ends a process even if the test panics or times out.
func endWithTest(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
