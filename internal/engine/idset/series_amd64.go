package idset

import "golang.org/x/sys/cpu"

func turnOver(members, last, seen *part) Turnover {
	if !cpu.X86.HasAVX2 {
		return turnOverPortably(members, last, seen)
	}
	var sums [3][4]int64
	turnOverAVX2(members, last, seen, &sums)
	total := func(s [4]int64) int64 { return s[0] + s[1] + s[2] + s[3] }
	return Turnover{total(sums[0]), total(sums[1]), total(sums[2])}
}

// turnOverAVX2 leaves each of the three counts as four parts.
//
//go:noescape
func turnOverAVX2(members, last, seen *part, sums *[3][4]int64)
