package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/client"
)

const seenKeepDays = 2

// marks has the day on which a subject last saw an item.
type marks map[[2]string]int64

func (m marks) has(subject, item string, today int64) bool {
	return m[[2]string{subject, item}]+seenKeepDays >= today
}

func (m marks) set(subject, item string, day int64) { m[[2]string{subject, item}] = day }

func (c caller) putFilter(ctx context.Context) error {
	_, err := ask(ctx, c.target, func() (client.SeenFilter, error) {
		return c.PutSeenFilter(ctx, c.name, client.SeenSettings{Keep: fmt.Sprint(seenKeepDays, "d")})
	})
	return err
}

type seenLoad struct {
	caller
	prefix string // of its subjects
	marks  marks
}

func (l *seenLoad) start(ctx context.Context) error { return l.putFilter(ctx) }

// someSubject comes from a window that moves on, so that subjects are left for the sweeper.
func (l *seenLoad) someSubject() string { return fmt.Sprint(l.prefix, 3*l.today()+l.random.Int64N(20)) }

func (l *seenLoad) step(ctx context.Context) error {
	const limit = 10
	subject, items, key := l.someSubject(), l.someIDs(30, 500), l.newKey()
	var want []string
	for _, item := range items {
		if len(want) < limit && !l.marks.has(subject, item, l.today()) {
			want = append(want, item)
			l.marks.set(subject, item, l.today())
		}
	}
	got, err := ask(ctx, l.target, func() ([]string, error) {
		return l.Unseen(ctx, l.name, key, client.UnseenQuery{Subject: subject, Items: items, Limit: new(limit)})
	})
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("seen filter: %s got %q, want %q", subject, got, want)
	}
	if err != nil || len(got) == 0 || l.random.IntN(10) > 0 {
		return err
	}
	l.marks.set(subject, got[0], 0)
	unmarked, err := ask(ctx, l.target, func() (int64, error) { return l.Unmark(ctx, l.name, key+"-back", subject, got[0]) })
	if err == nil && unmarked != 1 {
		err = fmt.Errorf("seen filter: %s had %d items unmarked, want 1", subject, unmarked)
	}
	return err
}

func (l *seenLoad) check(ctx context.Context) error {
	subject, want := l.someSubject(), int64(0)
	for pair := range l.marks {
		if !l.marks.has(pair[0], pair[1], l.today()) {
			delete(l.marks, pair)
		} else if pair[0] == subject {
			want++
		}
	}
	got, err := ask(ctx, l.target, func() (int64, error) { return l.CountSeen(ctx, l.name, subject) })
	if err == nil && got != want {
		err = fmt.Errorf("seen filter: %s has seen %d items, want %d", subject, got, want)
	}
	return err
}
