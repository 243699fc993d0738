package main

import (
	"io"
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	var level, leaking []sample
	for i := range 540 {
		level = append(level, sample{heapMB: min(float64(i), 50), storedKB: float64(1000 + i%68)})
		leaking = append(leaking, sample{goroutines: float64(30 + i/10)})
	}
	if err := judge(io.Discard, level); err != nil {
		t.Errorf("a cache that fills, and a month that comes and goes: %v", err)
	}
	if err := judge(io.Discard, leaking); err == nil || !strings.Contains(err.Error(), "goroutines") {
		t.Errorf("a leak: %v", err)
	}
}
