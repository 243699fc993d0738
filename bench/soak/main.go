// Command soak runs mixed load on a server whose clock is fast, kills it at random, and checks every
// answer against plain maps. It then lets one server live on, and checks that its size levels off.
// With -faults it also breaks the disk or fails Redis over, for the whole run.
//
//	go run ./bench/soak -store redis
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

type options struct {
	store            string
	length, round    time.Duration
	killEvery, pause time.Duration
	seed             uint64
	faults           bool
}

const (
	// The clock stands still in a round, so that the model knows what has expired, and then moves on by this.
	clockStep = 11 * time.Hour
	// Kills come in the first part of the run only, since a restart would hide a leak.
	killingShare = 0.4
)

func main() {
	var o options
	flag.StringVar(&o.store, "store", "pebble", "pebble, or redis for a redis-server of its own")
	flag.DurationVar(&o.length, "for", 15*time.Minute, "how long to run")
	flag.DurationVar(&o.round, "round", time.Second, "the real time for each 11 hours of the server's clock")
	flag.DurationVar(&o.killEvery, "kill-every", 5*time.Second, "the mean time between kills, or other faults")
	flag.BoolVar(&o.faults, "faults", false, "besides kills, fill, fail and damage the disk, or fail Redis over; sizes are then not judged")
	flag.Uint64Var(&o.seed, "seed", rand.Uint64(), "the seed of the load and the faults")
	rate := flag.Float64("rate", 50, "the most calls a second of each kind of load; 0 is no limit")
	child := flag.String("child", "", "used by the run itself, to start its server")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if *rate > 0 {
		o.pause = time.Duration(float64(time.Second) / *rate)
	}
	var err error
	switch {
	case *child != "":
		err = serve(ctx, *child)
	case o.store != "pebble" && o.store != "redis", o.killEvery <= 0, flag.NArg() > 0:
		flag.Usage()
		os.Exit(2)
	default:
		err = soak(ctx, o)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

// load is one kind of traffic, with its model. Its calls come one at a time.
type load interface {
	start(ctx context.Context) error
	step(ctx context.Context) error
	// check runs between rounds, once the sweep is done.
	check(ctx context.Context) error
}

func soak(ctx context.Context, o options) (err error) {
	fmt.Printf("%s for %s, seed %d\n", o.store, o.length, o.seed)
	t, err := startTarget(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	loads := newLoads(t, o.seed)
	for _, l := range loads {
		if err := l.start(ctx); err != nil {
			return err
		}
	}
	began, faultsFor := time.Now(), time.Duration(killingShare*float64(o.length))
	if o.faults {
		faultsFor = o.length
	}
	group, ctx := errgroup.WithContext(ctx)
	killing, stopKilling := context.WithTimeout(ctx, faultsFor)
	group.Go(func() error { return t.injectFaults(ctx, killing, o) })
	defer func() { stopKilling(); err = errors.Join(err, group.Wait()) }()
	var calm []sample
	for lastShown := (time.Time{}); time.Since(began) < o.length; t.advance(clockStep) {
		s, err := runRound(ctx, t, loads, o)
		if err != nil {
			return fmt.Errorf("at %s: %w", t.now().Format(time.DateTime), err)
		}
		if killing.Err() != nil {
			calm = append(calm, s)
		}
		if !o.faults && time.Since(lastShown) > o.length/15 {
			fmt.Printf("%6s  %s  %s\n", time.Since(began).Round(time.Second), t.now().Format(time.DateOnly), s)
			lastShown = time.Now()
		}
	}
	fmt.Printf("%d calls in %.0f days of the server's clock: every answer was the model's\n%s\n", t.calls.Load(), t.now().Sub(clockStart).Hours()/24, t.counted())
	if o.faults {
		return nil
	}
	return judge(os.Stdout, calm)
}

func runRound(ctx context.Context, t *target, loads []load, o options) (sample, error) {
	if err := t.control(ctx, "clock", nil); err != nil {
		return sample{}, err
	}
	group, round := errgroup.WithContext(ctx)
	group.Go(func() error { return t.control(round, "tidy", nil) })
	end := time.Now().Add(o.round)
	for _, l := range loads {
		group.Go(func() error {
			for {
				next := time.Now().Add(o.pause)
				if err := l.step(round); err != nil || time.Now().After(end) {
					return err
				}
				time.Sleep(time.Until(next))
			}
		})
	}
	err := group.Wait()
	for i := 0; i < len(loads) && err == nil; i++ {
		err = loads[i].check(ctx)
	}
	if err != nil {
		return sample{}, err
	}
	return t.sample(ctx)
}
