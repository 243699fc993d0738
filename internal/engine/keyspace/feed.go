package keyspace

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// Feeder turns writes to some keys into events of streams.
type Feeder interface {
	// MayWant is a quick test of whether a key's writes could be events. Wants is the full one.
	MayWant(key []byte) bool
	Wants(key []byte) bool
	// Write stores w and the events in one atomic write. It leaves out the events that cannot be counted.
	Write(ctx context.Context, w *store.Write, fed []*Fed) error
}

// Fed is the ids that were added to a key within one second.
type Fed struct {
	Key  string
	Time int64 // in Unix seconds
	IDs  [][]byte
	// AreOffsets marks the offsets of bits, in decimal. Unlike members, no serializer has wrapped them.
	AreOffsets bool
}

type fedKeys struct {
	all    []*Fed
	latest map[string]*Fed
	bytes  []byte // the ids point into this
}

// MayFeed reports whether it is worth calling Feed for a key.
func (s *Session) MayFeed(key []byte) bool {
	return s.k.options.Feeder != nil && s.k.options.Feeder.MayWant(key)
}

// Feeds reports whether a key is one of a stream's.
func (s *Session) Feeds(key []byte) bool { return s.MayFeed(key) && s.k.options.Feeder.Wants(key) }

// Feed passes ids that have been added to a key to the feeder, along with the write.
func (s *Session) Feed(key []byte, ids [][]byte, areOffsets bool) {
	if len(ids) == 0 || !s.MayFeed(key) {
		return
	}
	g, second := s.k.open, s.now/1000
	fed := g.fed.latest[string(key)]
	if fed == nil || fed.Time != second || fed.AreOffsets != areOffsets {
		fed = &Fed{Key: string(key), Time: second, AreOffsets: areOffsets}
		if g.fed.latest == nil {
			g.fed.latest = map[string]*Fed{}
		}
		g.fed.latest[fed.Key] = fed
		g.fed.all = append(g.fed.all, fed)
	}
	for _, id := range ids {
		start := len(g.fed.bytes)
		g.fed.bytes = append(g.fed.bytes, id...)
		fed.IDs = append(fed.IDs, g.fed.bytes[start:len(g.fed.bytes):len(g.fed.bytes)])
		g.bytes += changeBytes + len(id)
	}
	s.restOn(g.number)
}
