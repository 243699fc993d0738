package main

import (
	"os"
	"strings"
	"testing"
)

// BenchmarkCommands runs the command lines in UNIQUES_PROFILE, one on each line,
// so that -cpuprofile can watch them. bench/profile.sh makes default.pgo with it.
func BenchmarkCommands(b *testing.B) {
	commands := os.Getenv("UNIQUES_PROFILE")
	if commands == "" {
		b.Skip("skipped: UNIQUES_PROFILE is not set")
	}
	for b.Loop() {
		for line := range strings.Lines(commands) {
			call(b, strings.Fields(line)...)
		}
	}
}
