package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/client"
)

// fault breaks something, and mends it before it returns.
type fault struct {
	name   string
	inject func(t *target, ctx context.Context, random *rand.Rand) error
}

// faultsOf returns the faults of a run.
func faultsOf(o options) []fault {
	kills := fault{"kills", (*target).killServer}
	switch {
	case !o.faults:
		return []fault{kills}
	case o.store == "redis":
		return []fault{kills, {"failovers", (*target).failOver}}
	}
	return []fault{kills, {"full disks", (*target).fillDisk}, {"failed writes", (*target).failWrite}, {"failed syncs", (*target).failSync}, {"flipped bytes", (*target).flipByte}}
}

// injectFaults takes the faults in turn, at random times, until during ends.
func (t *target) injectFaults(ctx, during context.Context, o options) error {
	faults, random := faultsOf(o), rand.New(rand.NewPCG(o.seed, 1<<32))
	for i := 0; ; i++ {
		select {
		case <-during.Done():
			return nil
		case <-time.After(time.Duration(random.Int64N(int64(2 * o.killEvery)))):
		}
		f := faults[i%len(faults)]
		if err := f.inject(t, ctx, random); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		t.count(f.name)
	}
}

func (t *target) count(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what]++
}

func (t *target) counted() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var parts []string
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		parts = append(parts, fmt.Sprint(what, ": ", t.counts[what]))
	}
	return strings.Join(parts, ", ")
}

// isExcused reports whether an error is what a fault may cost: no answer, or with -faults a refusal that is worth a retry.
func (t *target) isExcused(err error) bool {
	status := client.StatusOf(err)
	isDamage := status == http.StatusInternalServerError && strings.Contains(err.Error(), "damaged")
	if t.settings.Faults && (isDamage || status == http.StatusServiceUnavailable || status == http.StatusInsufficientStorage) {
		t.count(fmt.Sprint("replies of ", status))
		return true
	}
	return status == 0
}

func (t *target) killServer(context.Context, *rand.Rand) error {
	return errors.Join(kill(t.child), t.startChild())
}

// faultLength is how long a full disk or a flipped byte lasts.
const faultLength = 1500 * time.Millisecond

func (t *target) fillDisk(ctx context.Context, _ *rand.Rand) error {
	if err := t.control(ctx, diskFull, nil); err != nil {
		return err
	}
	time.Sleep(faultLength)
	return t.control(ctx, diskSound, nil)
}

func (t *target) failWrite(ctx context.Context, _ *rand.Rand) error {
	return t.failLog(ctx, diskFailsWrites)
}

func (t *target) failSync(ctx context.Context, _ *rand.Rand) error {
	return t.failLog(ctx, diskFailsSyncs)
}

// failLog wants the server to end by itself, with the code that is restarted.
func (t *target) failLog(ctx context.Context, how string) error {
	if err := t.control(ctx, "ready", nil); err != nil {
		return err
	}
	// This is sent only once, since the server may end before it answers.
	if response, err := t.HTTP.Post(t.Server+"/soak/"+how+"?now=0", "", nil); err == nil {
		_ = response.Body.Close() // it was not read
	}
	child := t.child
	late := time.AfterFunc(time.Minute, func() { _ = child.Process.Kill() }) // its state tells
	defer late.Stop()
	_ = child.Wait() // its state tells
	if child.ProcessState.ExitCode() != 1 {
		return fmt.Errorf("the server should exit with 1, and ended with %s", child.ProcessState)
	}
	return t.startChild()
}

// flipByte damages the largest table while no server runs. The server must outlive that, and give no wrong answer.
// The byte is put back afterwards, so that the calls that it has failed can be checked too.
func (t *target) flipByte(ctx context.Context, random *rand.Rand) error {
	if err := kill(t.child); err != nil {
		return err
	}
	paths, _ := filepath.Glob(filepath.Join(t.settings.Dir, "*.sst")) // the pattern is valid
	var path string
	var size int64
	for _, candidate := range paths {
		if info, err := os.Stat(candidate); err == nil && info.Size() > size {
			path, size = candidate, info.Size()
		}
	}
	if size == 0 {
		return errors.New("there is no table yet")
	}
	at := random.Int64N(size)
	if err := errors.Join(flip(path, at), t.startChild(), t.control(ctx, "ready", nil)); err != nil {
		return err
	}
	time.Sleep(faultLength)
	return errors.Join(kill(t.child), flip(path, at), t.startChild())
}

func flip(path string, at int64) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) { // the store had no more need of it
		return nil
	} else if err != nil {
		return err
	}
	content[at] ^= 0xff
	return os.WriteFile(path, content, 0o600)
}
