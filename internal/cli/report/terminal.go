package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
)

// TerminalColumns returns the width of the terminal that w is, or 0 if it is none.
func TerminalColumns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

func PrintWarnings(stderr io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "uniques: warning:", render.Printable(warning))
	}
}

// NoteNoID tells a person at a terminal what a table has no column for.
func NoteNoID(stderr io.Writer, reply api.CountReply) {
	if reply.NoID > 0 && TerminalColumns(stderr) > 0 {
		fmt.Fprintf(stderr, "%s of the events had no id\n", render.Grouped(reply.NoID))
	}
}

// WarnOnce returns a function that prints each warning the first time. It is safe for concurrent use.
func WarnOnce(stderr io.Writer) func(warning string) {
	const remembered = 1000
	var mu sync.Mutex
	shown := map[string]bool{}
	return func(warning string) {
		mu.Lock()
		defer mu.Unlock()
		if !shown[warning] {
			PrintWarnings(stderr, []string{warning})
		}
		if len(shown) < remembered {
			shown[warning] = true
		}
	}
}

func PrintableLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = render.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// StartProgress shows a bar on a terminal once the work has taken a second.
// The total is in bytes, or -1. stop erases the bar, and may be called again.
func StartProgress(stderr io.Writer, total int64) (add func(bytes int), stop func()) {
	if TerminalColumns(stderr) == 0 {
		return nil, func() {}
	}
	var read atomic.Int64
	var drawing sync.WaitGroup
	done := make(chan struct{})
	drawing.Go(func() {
		var bar *progressbar.ProgressBar
		for wait := time.Second; ; wait = 100 * time.Millisecond {
			select {
			case <-done:
				if bar != nil {
					_ = bar.Clear() // a bar is not worth a failure
				}
				return
			case <-time.After(wait):
			}
			if bar == nil {
				bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(stderr), progressbar.OptionShowBytes(true),
					progressbar.OptionSetWidth(24), progressbar.OptionSetDescription("reading"), progressbar.OptionSetSpinnerChangeInterval(0))
			}
			n := read.Load()
			if total > 0 && n >= total {
				n = total - 1 // spilled data may still take a while
				bar.Describe("finishing")
			}
			_ = bar.Set64(n)
		}
	})
	return func(bytes int) { read.Add(int64(bytes)) }, sync.OnceFunc(func() { close(done); drawing.Wait() })
}
