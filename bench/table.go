//go:build unix

package main

import (
	"fmt"
	"time"
)

// side is one tool's part of a comparison. Its megabytes may be 0.
type side struct {
	name      string
	time      time.Duration
	megabytes float64
}

// amount is how much each side did in its time, such as 1,000 calls.
type amount struct {
	count int
	unit  string
}

// once is the amount of work that is shown as a time, and not as a rate.
var once amount

// compare prints ours and then its peers.
func compare(work string, done amount, sides ...side) {
	for i, s := range sides {
		figure, size, ratio, space := duration(s.time), "", "", ""
		if done != once {
			figure = fmt.Sprintf("%.0f %s/s", float64(done.count)/s.time.Seconds(), done.unit)
		}
		if s.megabytes > 0 {
			size = fmt.Sprintf("%.0f", s.megabytes)
		}
		if i > 0 {
			work, ratio = "", speed(sides[0].time, s.time)
		}
		if i > 0 && s.megabytes > 0 {
			space = fmt.Sprintf("%.3f", sides[0].megabytes/s.megabytes)
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", work, s.name, figure, size, ratio, space)
	}
}

func agree(what string, ours, theirs int64) error {
	if ours != theirs {
		return fmt.Errorf("%s: ours is %d, and theirs %d", what, ours, theirs)
	}
	return nil
}

func duration(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func speed(ours, theirs time.Duration) string {
	return fmt.Sprintf("%.2f×", theirs.Seconds()/ours.Seconds())
}
