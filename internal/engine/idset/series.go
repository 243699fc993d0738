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
	defer times.release()
	enough, tooMany := NewChunk(), NewChunk()
	defer enough.Release()
	defer tooMany.Release()
	times.atLeast(f.Least, enough)
	if f.Most < len(f.Sets) {
		times.atLeast(f.Most+1, tooMany)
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
	defer runs.release()
	defer members.Release()
	for i, set := range s.Sets {
		members.Clear()
		if err := set.Load(ctx, chunk, members); err != nil {
			return err
		}
		runs.extendRuns(members)
		if i+1 >= s.Length {
			members.Clear()
			runs.atLeast(s.Length, members)
			into.or(members)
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
		defer times.release()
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
		for j, set := range sets {
			members.Clear()
			if err := set.Load(ctx, chunks[i], members); err != nil {
				return err
			}
			t := members.turnover(last, seen)
			last, members = members, last
			adding.Lock()
			total[j] = Turnover{total[j].Size + t.Size, total[j].New + t.New, total[j].Kept + t.Kept}
			adding.Unlock()
		}
		return nil
	})
	return total, err
}

// turnover also adds the members to seen.
func (c *Chunk) turnover(last, seen *Chunk) Turnover {
	var size, fresh, kept int
	for i := range eachPart(c.used) {
		lasts, seens := &last.parts[i], &seen.parts[i]
		for w, word := range &c.parts[i] {
			size += bits.OnesCount64(word)
			fresh += bits.OnesCount64(word &^ seens[w])
			kept += bits.OnesCount64(word & lasts[w])
			seens[w] |= word
		}
	}
	seen.used |= c.used
	return Turnover{int64(size), int64(fresh), int64(kept)}
}
