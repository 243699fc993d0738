package stream

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/period"
)

// A feed is a pattern of Redis keys, such as uv:{page}:{date}. An id that a client adds to such a key is also an
// event of the stream. This file finds the feeds of a key, and feedwrite.go counts the events.

const maxFeeds = 32

// completeFeeds checks the feeds of complete settings, and adds the dimensions that their placeholders name.
func completeFeeds(s *api.StreamSettings) error {
	if len(s.Feed) > maxFeeds {
		return api.InvalidSetting("feed", "it has %d patterns, want at most %d", len(s.Feed), maxFeeds)
	}
	for _, text := range s.Feed {
		if text == "" || len(text) > MaxValueBytes {
			return api.InvalidSetting("feed", "a pattern has 1 to %d bytes", MaxValueBytes)
		}
		pattern, err := rediskey.ParsePattern(text)
		if err != nil {
			return api.InvalidSetting("feed", "%.200q: %w", text, err)
		}
		if len(Fields(s.ID[0])) > 1 {
			return api.InvalidSetting("feed", "the stream's first id, %q, is composed of several fields, and a key's members have one", s.ID[0])
		}
		if IndexOf(pattern.Fields, s.ID[0]) >= 0 || IndexOf(pattern.Fields, s.Time) >= 0 {
			return api.InvalidSetting("feed", "%.200q names the id or the time field; the id is what is added to a key, and the time is {date}, {hour} or {month}", text)
		}
		dimension := strings.Join(pattern.Fields, ",")
		if dimension != "" && IndexOf(s.By, dimension) < 0 {
			if s.By, err = completeNames("by", append(slices.Clip(s.By), dimension), 0, maxDimensions); err != nil {
				return err
			}
		}
	}
	return nil
}

// FeedOutcome is what became of some ids. Key and Reason are those of one that was rejected.
type FeedOutcome struct {
	Accepted, Rejected  int64
	Stream, Key, Reason string
}

// Feeds is the feeds of all streams. It implements keyspace.Feeder.
type Feeds struct {
	*Service
	note func(FeedOutcome)

	mu       sync.Mutex
	all      []*feed
	known    map[string][]match // by key
	revision uint64             // of the streams, when all was loaded
	staleAt  time.Time          // or zero, if only this process can change them

	writers map[string]*writer // only Write uses them
}

type feed struct {
	stream  *stream
	pattern *rediskey.Pattern
	start   []byte // text that every key of the feed has, however it is serialized
}

// match is what a key means to a feed.
type match struct {
	*feed
	label  string
	span   period.Span
	values [][]byte
	err    error // why its ids cannot be counted
}

// Feeds returns the streams' feeds, which tell note what becomes of each id.
func (v *Service) Feeds(note func(FeedOutcome)) *Feeds {
	return &Feeds{Service: v, note: note, staleAt: time.Now()}
}

// refresh loads the feeds if a stream may have changed.
func (f *Feeds) refresh() {
	revision := f.changes.Load()
	if revision == f.revision && (f.staleAt.IsZero() || time.Now().Before(f.staleAt)) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	records, err := f.table.All(ctx)
	var all []*feed
	for _, r := range records {
		s, failed := newStream(r)
		err = errors.Join(err, failed)
		if failed != nil {
			continue
		}
		for _, text := range s.Settings.Feed {
			pattern, _ := rediskey.ParsePattern(text) // newStream has checked it
			end := strings.IndexFunc(text+"*", func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`{*\/"`, r) })
			all = append(all, &feed{s, pattern, []byte(text[:end])})
		}
	}
	f.revision, f.staleAt = revision, time.Time{}
	if f.info.Remote || err != nil {
		f.staleAt = time.Now().Add(time.Second)
	}
	if err != nil {
		f.note(FeedOutcome{Reason: "cannot read every stream's feeds: " + err.Error()})
	}
	if err == nil || len(all) > 0 {
		f.all, f.known = all, map[string][]match{}
	}
}

// MayWant implements keyspace.Feeder.
func (f *Feeds) MayWant(key []byte) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refresh()
	return slices.ContainsFunc(f.all, func(one *feed) bool { return bytes.Contains(key, one.start) })
}

// Wants implements keyspace.Feeder.
func (f *Feeds) Wants(key []byte) bool { return len(f.matchesOf(string(key))) > 0 }

// matchesOf returns a match for each stream that a key feeds: that of the first pattern that can read it.
func (f *Feeds) matchesOf(key string) []match {
	const maxKnownKeys = 20_000
	f.mu.Lock()
	defer f.mu.Unlock()
	matches, isKnown := f.known[key]
	if isKnown {
		return matches
	}
	for _, one := range f.all {
		m := match{feed: one, span: period.Always}
		m.label, m.values, m.err = one.pattern.Match(key)
		if m.err == nil && m.label != "" {
			m.span, m.err = period.ParseRange(m.label, m.label, "", one.stream.zone, f.now())
		}
		last := len(matches) - 1
		switch {
		case errors.Is(m.err, rediskey.ErrNoMatch):
		case last < 0 || matches[last].stream != one.stream:
			matches = append(matches, m)
		case matches[last].err != nil:
			matches[last] = m
		}
	}
	if len(f.known) >= maxKnownKeys {
		clear(f.known)
	}
	if f.known != nil && len(key) <= MaxValueBytes {
		f.known[key] = matches
	}
	return matches
}
