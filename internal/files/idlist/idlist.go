// Package idlist loads the files of --in and --not-in into a sieve.
package idlist

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
)

// Lists is the files of ids to keep and to drop. An id must be in one of In, if
// there are any, and in none of NotIn.
type Lists struct {
	In, NotIn []input.Input
}

// IsEmpty reports whether there are no lists.
func (l Lists) IsEmpty() bool { return len(l.In)+len(l.NotIn) == 0 }

// Filter is a set that holds the lists. It must be closed.
type Filter struct {
	*distinct.Sieve
	Warnings []string // of reading the lists
}

// Report returns the lists' warnings, once every id has been judged.
func (f *Filter) Report(context.Context) ([]string, error) { return f.Warnings, nil }

// Judge gives the verdicts on one goroutine's batches.
type Judge struct {
	filter *Filter
	keys   *distinct.Keys
}

// NewJudge returns a judge. Any number may work at once.
func (f *Filter) NewJudge() *Judge { return &Judge{filter: f, keys: f.NewKeys()} }

// Verdicts returns one for each record that has an id. They are valid until the next call.
func (j *Judge) Verdicts(ctx context.Context, batch *input.Batch) ([]distinct.Verdict, error) {
	j.keys.Reset()
	j.keys.AddAll(batch.IDs[0])
	j.keys.AddInts(batch.Ints)
	err := j.filter.Sift(ctx, batch.Turn, j.keys)
	return j.keys.Verdicts, err
}

// NewFilter reads the lists under the id rules of main. A list that cannot be read whole is a failure.
func (l Lists) NewFilter(config distinct.Config, main *input.Reader) (*Filter, error) {
	config.HasLists, config.OnlyAllowed = !l.IsEmpty(), len(l.In) > 0
	sieve := distinct.NewSieve(config)
	var warnings []string
	for _, group := range []struct {
		flag   string
		inputs []input.Input
		add    addFunc
	}{{"--not-in", l.NotIn, sieve.Block}, {"--in", l.In, sieve.Allow}} {
		for _, file := range group.inputs {
			more, err := load(sieve, group.add, main, file)
			if err != nil {
				sieve.Close()
				return nil, fmt.Errorf("%s %w", group.flag, err)
			}
			warnings = append(warnings, more...)
		}
	}
	return &Filter{sieve, warnings}, nil
}

type addFunc func(ctx context.Context, turn int64, keys *distinct.Keys) error

func load(sieve *distinct.Sieve, add addFunc, main *input.Reader, file input.Input) ([]string, error) {
	list, err := main.OpenList(file)
	if err != nil {
		return nil, err
	}
	defer list.Close()
	defer sieve.Rewind()
	var hasIDs atomic.Bool
	summary, err := list.Scan(func() input.Consumer {
		keys := sieve.NewKeys()
		return func(ctx context.Context, batch *input.Batch) error {
			if batch.Source.Sketch != nil {
				return fmt.Errorf("%s: a sketch does not hold its ids, so it cannot be a list", file.Name)
			}
			keys.Reset()
			keys.AddAll(batch.IDs[0])
			if err := add(ctx, batch.Turn, keys); err != nil {
				return err
			}
			if len(keys.Verdicts) > 0 {
				hasIDs.Store(true)
			}
			return nil
		}
	})
	if !hasIDs.Load() {
		summary.Warnings = append(summary.Warnings, file.Name+": the list is empty")
	}
	return summary.Warnings, err
}
