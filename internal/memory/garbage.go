package memory

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// minGarbageBytes keeps a small heap from being collected all the time.
const minGarbageBytes = 32 << 20

// PaceCollector lets garbage grow to a percentage of the live heap, or to 32 MiB if that is more, until ctx ends.
// It does nothing if the operator has set GOGC.
func PaceCollector(ctx context.Context, percent int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	live, current := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, percent
	for ticks := time.Tick(100 * time.Millisecond); ; {
		metrics.Read(live)
		wanted := max(percent, int(100*minGarbageBytes/max(live[0].Value.Uint64(), minGarbageBytes/4)))
		if wanted != current { // setting it stops the world
			debug.SetGCPercent(wanted)
			current = wanted
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
