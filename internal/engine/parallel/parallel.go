// Package parallel spreads the independent parts of one query over the cores, for streams, sets and campaigns. Unlike
// an errgroup it starts no goroutine for a few small calls, where waking one would take longer than the work.
package parallel

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for 0 to n-1, on a core for every so many calls, and returns the
// first error. The caller's own goroutine takes part, so a few calls cost no wake-up.
func Each(n, callsPerCore int, do func(i int) error) error {
	var next atomic.Int64
	work := func() (err error) {
		for i := int(next.Add(1)); i <= n && err == nil; i = int(next.Add(1)) {
			if err = do(i - 1); err != nil {
				next.Store(int64(n))
			}
		}
		return err
	}
	var helpers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), runtime.NumCPU(), n/callsPerCore) - 1 {
		helpers.Go(work)
	}
	return cmp.Or(work(), helpers.Wait())
}
