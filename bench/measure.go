//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// contender is one way to do a piece of work.
type contender struct {
	name    string
	program string // skipped, saying so, where it is not installed
	command string // for sh, in the data folder; it writes to the file "out"
	check   check  // a floor has none
}

type result struct {
	time      time.Duration
	peakBytes int64
	remark    string
}

// race prints a row for ours, which comes first, and for each peer. Runs are
// interleaved, so that a noisy minute falls on all of them alike.
func (b *bench) race(work string, contenders ...contender) ([]result, error) {
	contenders = slices.DeleteFunc(contenders, func(c contender) bool { return b.skip != nil && b.skip.MatchString(c.name) })
	runs := make([][]result, len(contenders))
	if b.runs > 1 { // a run that does not count brings the files into the page cache
		if _, err := b.measure(contenders[0], false); err != nil {
			return nil, err
		}
	}
	for round := range b.runs {
		for i, c := range contenders {
			if !isInstalled(c.program) || round > 0 && i > 0 && isFarBehind(contenders, runs, i) {
				continue
			}
			r, err := b.measure(c, round == 0)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			runs[i] = append(runs[i], r)
		}
	}
	medians, title := make([]result, len(contenders)), work
	for i, c := range contenders {
		if len(runs[i]) == 0 {
			fmt.Printf("| | %s | not installed | | | |\n", c.name)
			continue
		}
		remark := runs[i][0].remark
		peak := slices.MaxFunc(runs[i], func(a, b result) int { return cmp.Compare(a.peakBytes, b.peakBytes) }).peakBytes
		slices.SortFunc(runs[i], func(a, b result) int { return cmp.Compare(a.time, b.time) })
		medians[i] = result{runs[i][len(runs[i])/2].time, peak, remark}
		ratios := "| |"
		if ours := medians[0]; i > 0 {
			work = ""
			ratios = fmt.Sprintf("%s | %.2f |", speed(ours.time, medians[i].time), float64(ours.peakBytes)/float64(peak))
		}
		fmt.Printf("| %s | %s | %s | %.0f | %s\n", work, strings.TrimSpace(c.name+" "+remark), duration(medians[i].time), float64(peak)/1e6, ratios)
	}
	b.noteFastest(title, contenders, medians)
	return medians, nil
}

// isFarBehind reports whether a peer's first run took so long that more would tell nothing new.
func isFarBehind(contenders []contender, runs [][]result, peer int) bool {
	for i := 1; i < len(contenders); i++ {
		if len(runs[i]) > 0 && contenders[i].check != nil && runs[peer][0].time > 2*runs[i][0].time {
			return true
		}
	}
	return runs[peer][0].time > 8*time.Second
}

// noteFastest keeps a row for the closing table, which has each job against its fastest peer.
func (b *bench) noteFastest(work string, contenders []contender, medians []result) {
	best := 0
	for i := 1; i < len(contenders); i++ {
		if contenders[i].check != nil && medians[i].time > 0 && (best == 0 || medians[i].time < medians[best].time) {
			best = i
		}
	}
	if ours, theirs := medians[0], medians[best]; best > 0 {
		b.fastest = append(b.fastest, fmt.Sprintf("| %s | %s | %.0f | %s | %s | %s | %.2f |", work, duration(ours.time), float64(ours.peakBytes)/1e6,
			contenders[best].name, duration(theirs.time), speed(ours.time, theirs.time), float64(ours.peakBytes)/float64(theirs.peakBytes)))
	}
}

func isInstalled(program string) bool {
	if module, ok := strings.CutPrefix(program, pythonModule); ok {
		return exec.Command("python3", "-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('"+module+"'))").Run() == nil
	}
	_, err := exec.LookPath(program)
	return err == nil
}

// measureFlag makes this program a small go-between. A child's peak memory
// starts from its parent's, and ours is large after making the data.
const measureFlag = "-measure"

func (b *bench) measure(c contender, check bool) (r result, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	out := filepath.Join(b.dir, "out")
	if err := os.RemoveAll(out); err != nil {
		return r, err
	}
	syscall.Sync() // so that nobody pays for the writes of the one before
	var stderr bytes.Buffer
	cmd := exec.Command(self, measureFlag, c.command)
	cmd.Dir, cmd.Stderr, cmd.Env = b.dir, &stderr, append(os.Environ(), "LC_ALL=C", "TMPDIR="+b.dir)
	figures, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("%w: %s", err, &stderr)
	}
	if _, err = fmt.Sscan(string(figures), &r.time, &r.peakBytes); err == nil && check && c.check != nil {
		r.remark, err = c.check(out)
	}
	return r, err
}

func measureChild(command string) {
	cmd := exec.Command("sh", "-c", "exec "+command)
	cmd.Stderr = os.Stderr
	start := time.Now()
	printed, err := cmd.Output()
	nanoseconds := fmt.Sprint(int64(time.Since(start)))
	if err != nil {
		log.Fatal(err)
	}
	// A contender that times itself prints that time.
	fmt.Println(cmp.Or(string(bytes.TrimSpace(printed)), nanoseconds), peakBytes(cmd.ProcessState))
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

func (b *bench) ours(args string, check func(string) (string, error)) contender {
	return contender{"uniques", b.uniques, "./uniques " + args, check}
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
