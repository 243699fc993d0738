package keyspace

import (
	"context"
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/store"
)

// A key of the store costs far more to write than a command does to run, and most commands change a key or two that
// the last thousand have changed too. So the calls that counting is made of are noted in a journal, and a group with
// no others only appends to that. About once a second a checkpoint stores the heads and pages, and deletes the journal.
// After a crash its calls are made again. Each frame has a group's calls, and a call is:
//
//	name (1) | database (1) | time | number | count of texts (uvarints) | key | texts
var journalKey = store.Key{Group: databaseGroup, Name: "journal"}

// call is one call of a session's method.
type call struct {
	name   byte
	key    []byte
	number int64
	texts  [][]byte
}

const (
	callSetString byte = iota + 1
	callSetBit         // to 1
	callAddToSketch
	callAddMembers
	callSetExpiry
)

// journal notes a call that has succeeded, given the open group's count of changes before it.
func (s *Session) journal(before int, c call) {
	g := s.k.open
	if g.changes == before || s.k.options.SyncEverySecond || s.isReplaying {
		return
	}
	start := len(g.journal)
	if start == 0 {
		g.journal = append(make([]byte, 0, 2<<10), formJournal)
	}
	g.journal = append(g.journal, c.name, byte(s.database))
	for _, n := range [...]int64{s.now, c.number, int64(len(c.texts))} {
		g.journal = binary.AppendUvarint(g.journal, uint64(n))
	}
	g.journal = store.AppendText(g.journal, c.key)
	for _, text := range c.texts {
		g.journal = store.AppendText(g.journal, text)
	}
	g.journaled += g.changes - before
	g.journalBytes += len(g.journal) - start
}

func (g *group) journalWrite() *store.Write {
	var w store.Write
	if len(g.journal) > 0 {
		w.Add(store.Append, journalKey, store.AppendFrame(nil, store.TagKeyspace, g.journal))
	}
	return &w
}

// replayJournal makes the journal's calls again. The first write after it is a checkpoint.
func (k *Keyspace) replayJournal(ctx context.Context) error {
	stored, err := store.ReadOne(ctx, k.store, 0, journalKey)
	if err != nil {
		return err
	}
	s := &Session{k: k, isReplaying: true, atomic: true}
	k.open.journalBytes = len(stored)
	return store.EachFrame(journalKey, stored, func(tag store.Tag, payload []byte) error {
		f := store.Fields{Rest: payload}
		if tag != store.TagKeyspace || f.Number() != uint64(formJournal) {
			return store.ErrPayload
		}
		for len(f.Rest) > 0 {
			c, ok := s.readCall(&f)
			if !ok {
				return store.ErrPayload
			}
			if err := s.Do(Adds, func() error { return s.replay(c) }); err != nil {
				k.options.Report(err) // one damaged key must not keep the others
			}
		}
		return nil
	})
}

// readCall also gives the session the call's database and time.
func (s *Session) readCall(f *store.Fields) (c call, ok bool) {
	c.name, s.database = byte(f.Number()), int(f.Number()%Databases)
	s.now, c.number = int64(f.Number()), int64(f.Number())
	count := f.Number()
	c.key = f.Text()
	for ; count > 0 && !f.Failed; count-- {
		c.texts = append(c.texts, f.Text())
	}
	return c, !f.Failed && c.number >= 0
}

func (s *Session) replay(c call) (err error) {
	switch {
	case c.name == callSetString && len(c.texts) == 1:
		s.SetString(c.key, c.texts[0], c.number)
	case c.name == callSetBit:
		_, err = s.SetBit(c.key, c.number, true)
	case c.name == callAddToSketch:
		_, err = s.AddToSketch(c.key, c.texts)
	case c.name == callAddMembers:
		_, err = s.AddMembers(c.key, c.texts)
	case c.name == callSetExpiry:
		s.SetExpiry(c.key, c.number)
	default:
		err = store.Damaged(journalKey, store.ErrPayload)
	}
	return err
}
