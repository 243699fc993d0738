package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
)

// terminalColumns returns the width of the terminal that w is, or 0 if it is none.
func terminalColumns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

// textLog is for what a store has to say during a command.
func textLog(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

// checkPiped keeps a command that was given no file from waiting on the keyboard.
func checkPiped(cmd *cobra.Command) error {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return wrongCall("name a file, or pipe one in: want '" + usageOf(cmd) + "'")
	}
	return nil
}

func printWarnings(stderr io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "uniques: warning:", render.Printable(warning))
	}
}

// noteNoID tells a person at a terminal what a table has no column for.
func noteNoID(stderr io.Writer, reply api.CountReply) {
	if reply.NoID > 0 && terminalColumns(stderr) > 0 {
		fmt.Fprintf(stderr, "%s of the events had no id\n", render.Grouped(reply.NoID))
	}
}

// warnOnce returns a function that prints each warning the first time. It is safe for concurrent use.
func warnOnce(stderr io.Writer) func(warning string) {
	const remembered = 1000
	var mu sync.Mutex
	shown := map[string]bool{}
	return func(warning string) {
		mu.Lock()
		defer mu.Unlock()
		if !shown[warning] {
			printWarnings(stderr, []string{warning})
		}
		if len(shown) < remembered {
			shown[warning] = true
		}
	}
}

func printableLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = render.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// startProgress shows a bar on a terminal once the work has taken a second.
// The total is in bytes, or -1. stop erases the bar, and may be called again.
func startProgress(stderr io.Writer, total int64) (add func(bytes int), stop func()) {
	if terminalColumns(stderr) == 0 {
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
