package filecmd

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/period"
)

// Flags are those that the commands on files share. Its id is for a command to register, if it has just one.
type Flags struct {
	Read             ReadFlags
	ID               IDFlags
	Within           queryflags.Range
	where, in, notIn []string
	memory, tmp      string
	threads          int
}

func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.where, "where", nil, "keep records that meet a `condition`: F=V, F!=V, F~REGEXP or F!~REGEXP")
	flags.StringArrayVar(&f.in, "in", nil, "keep only the ids in this `file`, or in any of several")
	flags.StringArrayVar(&f.notIn, "not-in", nil, "drop the ids in this `file`")
	f.Within.Register(cmd)
	f.Read.Register(cmd)
	flags.StringVar(&f.memory, "memory", "", "cap on the whole process, a `size` from 64MB (default: half of the machine's)")
	flags.StringVar(&f.tmp, "tmp", "", "the `folder` to spill to (default: the system's temporary folder)")
	flags.IntVar(&f.threads, "threads", 0, "cores to use (default: all)")
}

// fileWork is checked flags, and what they set up. Its Temp must be closed.
type fileWork struct {
	files.Work
	InputBytes int64 // -1 if not known
	heapBytes  int64
}

// limitHeap keeps garbage within the memory cap, even where a busy machine holds the collector up, until restore
// is called. It is for commands that open no store, whose caches would not fit.
func (w *fileWork) limitHeap() (restore func()) {
	debug.SetMemoryLimit(w.heapBytes)
	return func() { debug.SetMemoryLimit(math.MaxInt64) }
}

func (f *Flags) Prepare(cmd *cobra.Command, paths []string) (w fileWork, err error) {
	if w.Read, err = f.Read.Options(); err != nil {
		return w, err
	}
	if w.ID, err = f.ID.Parse(); err != nil {
		return w, err
	}
	if w.Where, err = input.ParseFilters(f.where); err != nil {
		return w, usage.WrongFlag("where", err)
	}
	if w.Span, err = f.Within.Span(w.Read.Zone); err != nil {
		return w, err
	}
	if f.Read.raw && (len(w.ID.Fields)+len(w.ID.Rules) > 0 || w.Span != period.Always) {
		return w, usage.WrongCall("--raw compares whole lines, so it takes no --id, --normalize or range of time")
	}
	if err := f.shareMemory(&w); err != nil {
		return w, err
	}
	if err := f.findInputs(cmd, paths, &w); err != nil {
		return w, err
	}
	// The tables are outside the heap, which holds little but buffers. Keep its garbage small too.
	// A tiny input is better done before the first collection, which would take longer than the work.
	const tinyBytes = 16 << 10
	if f.memory != "" || w.InputBytes < 0 || w.InputBytes > tinyBytes {
		debug.SetGCPercent(50)
	}
	return w, nil
}

func (f *Flags) shareMemory(w *fileWork) (err error) {
	capBytes, threads := memory.DefaultCap(), runtime.GOMAXPROCS(0)
	if f.memory != "" {
		if capBytes, err = memory.ParseCap(f.memory); err != nil {
			return usage.WrongFlag("memory", err)
		}
	}
	if f.threads < 0 {
		return usage.WrongCall("--threads: want 1 or more")
	} else if f.threads > 0 {
		threads = f.threads
	}
	plan := memory.NewPlan(capBytes, threads)
	w.Read.Threads, w.Read.CodecBytes, w.TableBytes = plan.Threads, plan.CodecBytes, plan.TableBytes
	w.Read.RecordBytes, w.heapBytes = plan.RecordBytes, plan.HeapBytes
	w.Read.Temp = spill.New(f.tmp)
	if f.tmp != "" {
		return w.Read.Temp.Check()
	}
	return nil
}

func (f *Flags) findInputs(cmd *cobra.Command, paths []string, w *fileWork) error {
	if len(paths) == 0 {
		if err := usage.CheckPiped(cmd); err != nil {
			return err
		}
		paths = []string{"-"}
	}
	paths = expandPatterns(paths)
	all := slices.Concat(paths, f.in, f.notIn)
	if first := slices.Index(all, "-"); first >= 0 && slices.Contains(all[first+1:], "-") {
		return usage.WrongCall("standard input can be read only once")
	}
	inputs, size, err := input.Inputs(all, cmd.InOrStdin())
	if err != nil {
		return err
	}
	lists := inputs[len(paths):]
	w.Inputs, w.InputBytes = inputs[:len(paths)], size
	w.Lists = idlist.Lists{In: lists[:len(f.in)], NotIn: lists[len(f.in):], Strict: w.Read.Strict}
	return nil
}

// expandPatterns does for a name such as access.log* what Windows' shells leave to the program.
func expandPatterns(paths []string) (expanded []string) {
	for _, path := range paths {
		matches, _ := filepath.Glob(path) // a bad pattern is just a name
		if _, err := os.Lstat(path); err == nil || len(matches) == 0 {
			matches = []string{path}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}
