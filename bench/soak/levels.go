package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// What is measured after each round.
const (
	heapMB = iota
	residentMB
	goroutines
	keys
	storedKB
	diskMB
	measureCount
)

type sample [measureCount]float64

// A measure has levelled off if its peak has grown by no more than a tenth, and its slack.
// A leak at a steady rate since the last kill would grow it by half.
var measures = [measureCount]struct {
	name  string
	slack float64
}{
	heapMB:     {"heap MB", 4},
	residentMB: {"resident MB", 32}, // two of Pebble's memory tables
	goroutines: {"goroutines", 10},
	keys:       {"keys", 0},
	storedKB:   {"stored KB", 0},
	diskMB:     {"disk MB", 16}, // one of Pebble's logs; for Redis this is its memory
}

func (s sample) String() string {
	parts := make([]string, len(s))
	for i, value := range s {
		parts[i] = fmt.Sprintf("%s %.0f", measures[i].name, value)
	}
	return strings.Join(parts, ", ")
}

func peaks(samples []sample) (peak sample) {
	for _, s := range samples {
		for i, value := range s {
			peak[i] = max(peak[i], value)
		}
	}
	return peak
}

// judge compares the last third of one server's life with the third before.
func judge(w io.Writer, samples []sample) (err error) {
	third := len(samples) / 3
	before, after := peaks(samples[third:2*third]), peaks(samples[2*third:])
	fmt.Fprintf(w, "peaks of the middle third: %s\npeaks of the last third:   %s\n", before, after)
	// The cells of a month grow until it ends.
	if time.Duration(third)*clockStep < 31*24*time.Hour {
		fmt.Fprintln(w, "levels were NOT judged: each third must have a month of the server's clock; run for longer, or with a shorter -round")
		return nil
	}
	for i, m := range measures {
		if after[i] > 1.1*before[i]+m.slack {
			err = errors.Join(err, fmt.Errorf("%s has not levelled off: from %.0f to %.0f", m.name, before[i], after[i]))
		}
	}
	if err == nil {
		fmt.Fprintln(w, "all have levelled off")
	}
	return err
}

// residentBytes is 0 but on Linux.
func residentBytes() float64 {
	text, _ := os.ReadFile("/proc/self/statm")
	var size, resident int
	_, _ = fmt.Sscan(string(text), &size, &resident)
	return float64(resident * os.Getpagesize())
}
