package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// shownProblems is how many unreadable records are shown.
const shownProblems = 5

// problem is something wrong with one record.
type problem struct {
	seq     int64
	file    string
	line    int64
	message string
}

func (p problem) Error() string { return fmt.Sprintf("%s:%d: %s", p.file, p.line, p.message) }

func (p problem) skipped() string {
	return fmt.Sprintf("%s:%d: skipped: %s", p.file, p.line, p.message)
}

func compareProblems(a, b problem) int {
	return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.line, b.line))
}

// chunkNotes is what went well and badly in one chunk.
type chunkNotes struct {
	chunk    record.Chunk
	read     int
	skipped  int
	problems []problem // the first few
	remarks  []remark
}

// remark is a doubt about some readable records, with the first of them.
type remark struct {
	problem
	count int64
}

func (n *chunkNotes) reset(c record.Chunk) {
	*n = chunkNotes{chunk: c, problems: n.problems[:0], remarks: n.remarks[:0]}
}

// add notes how the record at an offset was read.
func (n *chunkNotes) add(offset int, err error, doubt string) {
	if err == nil && doubt == "" {
		n.read++
	} else {
		n.addTrouble(offset, err, doubt)
	}
}

func (n *chunkNotes) addTrouble(offset int, err error, doubt string) {
	at := func(message string) problem {
		if n.chunk.Decode != nil {
			return problem{line: n.chunk.Line + int64(offset), message: message}
		}
		return problem{line: n.chunk.Line + int64(record.CountLines(n.chunk.Data[:offset])), message: message}
	}
	switch {
	case errors.Is(err, record.ErrNoRecord):
	case err != nil && !errors.Is(err, record.ErrNoise):
		n.skipped++
		if n.skipped <= shownProblems {
			n.problems = append(n.problems, at(err.Error()))
		}
	default:
		if err == nil {
			n.read++
		} else {
			doubt = err.Error() // noise is told of once, as a remark is
		}
		if i := slices.IndexFunc(n.remarks, func(r remark) bool { return r.message == doubt }); i >= 0 {
			n.remarks[i].count++
		} else {
			n.remarks = append(n.remarks, remark{at(doubt), 1})
		}
	}
}

// fileNotes adds up the notes of a file's chunks, to the same result in whatever order they come.
type fileNotes struct {
	name          string
	read, skipped int64
	problems      []problem
	remarks       []remark
}

func (f *fileNotes) merge(n *chunkNotes, seq int64) {
	f.read += int64(n.read)
	f.skipped += int64(n.skipped)
	for _, p := range n.problems {
		p.seq, p.file = seq, f.name
		f.problems = append(f.problems, p)
	}
	slices.SortStableFunc(f.problems, compareProblems)
	f.problems = f.problems[:min(len(f.problems), shownProblems)]
	for _, r := range n.remarks {
		r.seq, r.file = seq, f.name
		i := slices.IndexFunc(f.remarks, func(known remark) bool { return known.message == r.message })
		if i < 0 {
			f.remarks = append(f.remarks, r)
			continue
		}
		if f.remarks[i].count += r.count; compareProblems(r.problem, f.remarks[i].problem) < 0 {
			f.remarks[i].problem = r.problem
		}
	}
}

// Summary is what a scan has to report besides its records.
type Summary struct {
	Skipped  int64 // unreadable records, and a log's noise
	Warnings []string
}

// summarize fails if a file is mostly unreadable, or, when strict, at all.
func summarize(files []*fileNotes, warnings []string, strict bool) (Summary, error) {
	summary := Summary{Warnings: warnings}
	shown, noise := 0, int64(0)
	for _, f := range files {
		if f.skipped > 0 && strict {
			return summary, f.problems[0]
		}
		if f.skipped > f.read {
			return summary, fmt.Errorf("%w (%d of the file's %d records are unreadable)", f.problems[0], f.skipped, f.skipped+f.read)
		}
		summary.Skipped += f.skipped
		for _, p := range f.problems[:min(len(f.problems), shownProblems-shown)] {
			summary.Warnings = append(summary.Warnings, p.skipped())
			shown++
		}
		slices.SortFunc(f.remarks, func(a, b remark) int { return compareProblems(a.problem, b.problem) })
		for _, r := range f.remarks {
			if r.message == record.ErrNoise.Error() {
				noise += r.count
			}
			if r.count > 1 {
				r.message += fmt.Sprintf(" (and %d more like it)", r.count-1)
			}
			summary.Warnings = append(summary.Warnings, r.Error())
		}
	}
	if more := summary.Skipped - int64(shown); more > 0 {
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("skipped %d more unreadable records", more))
	}
	summary.Skipped += noise
	return summary, nil
}
