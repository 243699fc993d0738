package idset

import (
	"context"
	"math/bits"
	"sync"

	"github.com/uniques-dev/uniques/internal/engine/parallel"
)

// This file has the questions about a series of sets, such as one for each day.

// Frequent is the ordinals that are in Least to Most of the sets. Least is from 1.
type Frequent struct {
	Sets        []Set
	Least, Most int
}

// Find implements [Set].
func (f *Frequent) Find(ctx context.Context, from uint64, limit int) ([]uint64, error) {
	return FindAll(ctx, f.Sets, from, limit)
}

// Load implements [Set].
func (f *Frequent) Load(ctx context.Context, chunk uint64, into *Chunk) error {
	times, err := countSets(ctx, f.Sets, chunk)
	if err != nil {
		return err
	}
	defer times.Release()
	enough, tooMany := NewChunk(), NewChunk()
	defer enough.Release()
	defer tooMany.Release()
	times.AtLeast(f.Least, enough)
	if f.Most < len(f.Sets) {
		times.AtLeast(f.Most+1, tooMany)
		enough.and(tooMany, true)
	}
	into.or(enough)
	return nil
}

// Streak is the ordinals that are in Length of the sets in a row. Length is from 1.
type Streak struct {
	Sets   []Set
	Length int
}

// Find implements [Set].
func (s *Streak) Find(ctx context.Context, from uint64, limit int) ([]uint64, error) {
	return FindAll(ctx, s.Sets, from, limit)
}

// Load implements [Set].
func (s *Streak) Load(ctx context.Context, chunk uint64, into *Chunk) error {
	// A run's number may overflow, but only after it has reached the length.
	runs, members := newCounters(s.Length), NewChunk()
	defer runs.Release()
	defer members.Release()
	for i, set := range s.Sets {
		members.Clear()
		if err := set.Load(ctx, chunk, members); err != nil {
			return err
		}
		runs.extendRuns(members)
		if i+1 >= s.Length {
			runs.AtLeast(s.Length, into)
		}
	}
	return nil
}

// CountByFrequency returns for each n from 1 how many ordinals are in exactly n of the sets, at index n.
func CountByFrequency(ctx context.Context, sets []Set) ([]int64, error) {
	chunks, err := FindAll(ctx, sets, 0, 0)
	if err != nil {
		return nil, err
	}
	total := make([]int64, len(sets)+1)
	var adding sync.Mutex
	err = parallel.Each(len(chunks), 1, func(i int) error {
		times, err := countSets(ctx, sets, chunks[i])
		if err != nil {
			return err
		}
		defer times.Release()
		own := make([]int64, len(total))
		times.tally(own)
		adding.Lock()
		defer adding.Unlock()
		for n := 1; n < len(total); n++ {
			total[n] += own[n]
		}
		return nil
	})
	return total, err
}

// Turnover compares a set with those before it in a series.
type Turnover struct {
	Size int64
	New  int64 // members that are in none of them
	Kept int64 // members that are in the last of them
}

// CountTurnover returns the turnover of each set.
func CountTurnover(ctx context.Context, sets []Set) ([]Turnover, error) {
	chunks, err := FindAll(ctx, sets, 0, 0)
	if err != nil {
		return nil, err
	}
	total := make([]Turnover, len(sets))
	var adding sync.Mutex
	err = parallel.Each(len(chunks), 1, func(i int) error {
		seen, last, members := NewChunk(), NewChunk(), NewChunk()
		defer seen.Release()
		defer last.Release()
		defer members.Release()
		own := make([]Turnover, len(sets))
		for j, set := range sets {
			if err := set.Load(ctx, chunks[i], members); err != nil {
				return err
			}
			own[j] = members.turnover(last, seen)
			last, members = members, last
		}
		adding.Lock()
		defer adding.Unlock()
		for j, t := range own {
			total[j].add(t)
		}
		return nil
	})
	return total, err
}

func (t *Turnover) add(more Turnover) {
	t.Size, t.New, t.Kept = t.Size+more.Size, t.New+more.New, t.Kept+more.Kept
}

// turnover also adds the members to seen, and empties last.
func (c *Chunk) turnover(last, seen *Chunk) (total Turnover) {
	for i := range eachPart(c.used) {
		total.add(turnOver(&c.parts[i], &last.parts[i], &seen.parts[i]))
	}
	seen.used, last.used = seen.used|c.used, last.used&^c.used
	last.Clear()
	return total
}

func turnOverPortably(members, last, seen *part) (t Turnover) {
	for w, word := range members {
		t.Size += int64(bits.OnesCount64(word))
		t.New += int64(bits.OnesCount64(word &^ seen[w]))
		t.Kept += int64(bits.OnesCount64(word & last[w]))
		seen[w], last[w] = seen[w]|word, 0
	}
	return t
}
