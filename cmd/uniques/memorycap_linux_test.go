//go:build !race

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// peakOf runs the binary, and returns its peak resident memory and its standard error. It asks
// the running process, since the figure that comes with the exit starts from this one's own.
func peakOf(t *testing.T, args ...string) (peak int64, stderr string) {
	var messages bytes.Buffer
	cmd := exec.Command("uniques", args...)
	cmd.Stderr = &messages
	testkit.Must(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // a failure shows in the messages
		close(exited)
	}()
	highWater := regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if found := highWater.FindSubmatch(status); found != nil {
			kilobytes, _ := strconv.ParseInt(string(found[1]), 10, 64)
			peak = kilobytes << 10
		}
		select {
		case <-exited:
			return peak, messages.String()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func TestTheMemoryCapHolds(t *testing.T) {
	const capBytes = 80e6
	dir := t.TempDir()
	many, long := filepath.Join(dir, "many.csv"), filepath.Join(dir, "long.csv")
	text := []byte("id,page\n")
	for i := range 1_200_000 {
		text = fmt.Appendf(text, "a.rather.long.address.of.somebody.%d@mail.example.com,/%d\n", i, i%300_000)
	}
	testkit.Must(t, os.WriteFile(many, text, 0o600))
	text = text[:bytes.LastIndexByte(text[:len(text)/4], '\n')+1]
	for i := range 80 {
		text = fmt.Appendf(text, "\"%d%s\",/\n", i, strings.Repeat(`ab""`, 240_000))
	}
	testkit.Must(t, os.WriteFile(long, text, 0o600))

	if peak, _ := peakOf(t, "count", "--id", "id", many); peak < capBytes {
		t.Fatalf("with no cap it takes only %d bytes, so the test shows nothing", peak)
	}
	for _, args := range [][]string{
		{"count", "--id", "id", "--by", "page", "--top", "3", many},
		{"dedup", "--id", "id", "--keep", "last", many},
		{"dedup", "--id", "id", "--sort", long},
	} {
		peak, stderr := peakOf(t, append(args, "--memory", "80MB")...)
		if peak > capBytes || strings.Contains(stderr, "uniques:") {
			t.Errorf("%q took %d bytes: %s", args, peak, stderr)
		}
	}
}

func TestARecordTooLongForTheCapIsToldWhichItNeeds(t *testing.T) {
	file := filepath.Join(t.TempDir(), "long.txt")
	testkit.Must(t, os.WriteFile(file, []byte("a\n"+strings.Repeat("x", 16<<20)+"\n"), 0o600))
	_, stderr := peakOf(t, "count", "--memory", "64MB", file)
	needed := regexp.MustCompile(`long.txt:2: .* need --memory (\d+MB)`).FindStringSubmatch(stderr)
	if needed == nil {
		t.Fatalf("the refusal is %q", stderr)
	}
	if got := call(t, "count", "--memory", needed[1], file); got != "2\n" {
		t.Errorf("with %s it counts %q", needed[1], got)
	}
}
