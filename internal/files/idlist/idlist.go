// Package idlist applies the files of --in and --not-in to the ids of a job, and
// says where a list has missed ids that it has in another spelling, or has matched none.
package idlist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idmatch"
	"github.com/uniques-dev/uniques/internal/memory"
)

// Lists is the files of ids to keep and to drop. An id must be in one of In, if
// there are any, and in none of NotIn.
type Lists struct {
	In, NotIn []input.Input
	Strict    bool // to miss an id that a list has in another spelling is a failure
}

// IsEmpty reports whether there are no lists.
func (l Lists) IsEmpty() bool { return len(l.In)+len(l.NotIn) == 0 }

// Filter is a set that holds the lists. It must be closed.
type Filter struct {
	*distinct.Set
	Warnings []string // of reading the lists

	lists  []*list
	strict bool
}

// list is one file.
type list struct {
	name   string
	allows bool // it is one of In
	isOnly bool // there is no other
	ids    *idmatch.List
	doubts [256]idmatch.Doubt // by verdict
}

func (l *list) flag() string {
	if l.allows {
		return "--in"
	}
	return "--not-in"
}

// NewFilter reads the lists under the id rules of main. A list that cannot be read whole is a failure.
func (l Lists) NewFilter(config distinct.Config, main *input.Reader) (*Filter, error) {
	config.HasLists, config.OnlyAllowed = !l.IsEmpty(), len(l.In) > 0
	files := slices.Concat(l.NotIn, l.In)
	check := idmatch.Config{Temp: config.Temp}
	if len(files) > 0 {
		share := config.Budget.Limit() / 8
		config.Budget, check.Bytes = memory.NewBudget(config.Budget.Limit()-share), share/int64(len(files))
		check.Phones = idmatch.LookLikePhones(main.SampleIDs())
	}
	f := &Filter{Set: distinct.NewSet(config), strict: l.Strict}
	for i, file := range files {
		next := &list{name: file.Name, allows: i >= len(l.NotIn), isOnly: len(files) == 1}
		next.setDoubts(l)
		if err := f.load(next, main, file, check); err != nil {
			f.Close()
			return nil, fmt.Errorf("%s %w", next.flag(), err)
		}
	}
	return f, nil
}

func (f *Filter) load(l *list, main *input.Reader, file input.Input, check idmatch.Config) error {
	reader, err := main.OpenList(file)
	if err != nil {
		return err
	}
	defer reader.Close()
	defer f.Rewind()
	check.Phones = check.Phones || idmatch.LookLikePhones(reader.SampleIDs())
	l.ids = idmatch.NewList(check)
	f.lists = append(f.lists, l)
	add := f.Block
	if l.allows {
		add = f.Allow
	}
	summary, err := reader.Scan(func() input.Consumer {
		keys, adder := f.NewKeys(), l.ids.NewAdder()
		return func(ctx context.Context, batch *input.Batch) error {
			if batch.Source.Sketch != nil {
				return fmt.Errorf("%s: a sketch does not hold its ids, so it cannot be a list", file.Name)
			}
			keys.Reset()
			keys.AddAll(batch.IDs[0])
			if err := add(ctx, batch.Seq, keys); err != nil {
				return err
			}
			return adder.Add(batch.IDs[0])
		}
	})
	f.Warnings = append(f.Warnings, summary.Warnings...)
	if l.ids.IsEmpty() {
		f.Warnings = append(f.Warnings, file.Name+": the list is empty")
	}
	return err
}

// Close frees the filter's memory.
func (f *Filter) Close() {
	f.Set.Close()
	for _, l := range f.lists {
		l.ids.Close()
	}
}

// Report returns the Warnings, and after them those of matching. It can be called once, when every id has been judged.
func (f *Filter) Report(ctx context.Context) ([]string, error) {
	warnings := slices.Clone(f.Warnings)
	var misses []string
	for _, l := range f.lists {
		report, err := l.ids.Report(ctx)
		if err != nil {
			return nil, err
		}
		l.ids.Close()
		for _, miss := range report.Misses {
			sentence := l.name + ": " + miss.Sentence(adviseFlag)
			warnings, misses = append(warnings, sentence), append(misses, l.flag()+" "+sentence)
		}
		if !report.Matched && !l.ids.IsEmpty() {
			warnings = append(warnings, l.name+": the list matched nothing: none of its ids is in the input")
		}
	}
	if f.strict && len(misses) > 0 {
		return warnings, errors.New(strings.Join(misses, "; and "))
	}
	return warnings, nil
}

func adviseFlag(rules string) string {
	if strings.Contains(rules, "'") {
		rules = `"` + rules + `"`
	}
	return "to match such ids, add --normalize " + rules
}
