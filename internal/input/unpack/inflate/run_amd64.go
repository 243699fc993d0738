package inflate

import "golang.org/x/sys/cpu"

var run = chooseRun()

func chooseRun() func(c *codes, in []byte, at int, out []byte, n int) (_, _ int, ok bool) {
	if cpu.X86.HasBMI2 {
		return runBMI2
	}
	return runPortably
}

// runBMI2 is runPortably, with everything in registers and no bounds checks.
//
//go:noescape
func runBMI2(c *codes, in []byte, at int, out []byte, n int) (newAt, newN int, ok bool)
