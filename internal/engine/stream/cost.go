package stream

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

// An event goes to a cell of each grain and dimension, with each of its ids. So a batch can take a thousand times
// its own bytes, and this file estimates how much. What lasts as long as the request is charged while the batch is
// read, which is before anything is written. What a commit needs for the sets is bounded by writing them in pieces.

// Estimates, from the sizes of the types and of the maps and slices that hold them.
const (
	columnBytes  = 32   // an event's place in one column of a batch
	ordinalBytes = 200  // an id on its way through the dictionary
	changeBytes  = 300  // one append to a set, with its key, in a write and in the store's batch
	memberBytes  = 32   // an id in an update, and again in those of the coarser grains
	valueBytes   = 200  // a value that a query has gathered
	rowBytes     = 1000 // a row of a reply with its JSON, but for its values
	hashBytes    = 40   // a hash in a union, with its place in the table that drops repeats
	// pieceBytes lets a group of maxGroupEvents events with one id and a few dimensions be one write.
	pieceBytes = 48 << 20
)

// updateBytes is what one update takes on its way to the store, but for its members.
func (s *stream) updateBytes() int { return 400 + len(s.idNames)*grainCount*changeBytes }

// commitBytes is the most that a commit of some requests takes at a time, beyond what they were charged.
func commitBytes(group []*request) int {
	s, events := group[0].stream, 0
	for _, r := range group {
		events += r.events.Len
	}
	return min(pieceBytes, events*len(s.dims)*(s.updateBytes()+len(s.idNames)*memberBytes))
}

// bytes estimates an import, which is written in one piece.
func (im *importing) bytes() (total int) {
	for i := range im.updates {
		b := &im.updates[i]
		total += 400 + grainCount*(changeBytes+len(b.sketches)) + len(b.members[im.id])*memberBytes
	}
	return total
}

// meter charges a request for its batch as that grows.
type meter struct {
	ctx context.Context
	s   *stream
	err error

	events  int // those that have been looked at
	charged int
	ids     int // their bytes, with those of their ordinals
	labels  int // their bytes
	// cells counts the different hours and values among the events from sampledFrom on. It is made only
	// for a large batch, since it is quicker to take the events of a small one as all different.
	cells       *hll.Sketch
	sampledFrom int
}

func (m *meter) charge(batch *input.Batch) error {
	const smallBatchBytes = 4 << 20
	if m.err != nil {
		return m.err
	}
	m.look(batch)
	dims, cells := len(m.s.dims), batch.Len*len(m.s.dims)
	if m.cells != nil {
		cells = m.sampledFrom*dims + int(m.cells.Estimate().Count)
	}
	// A cell has an entry in the counts of each grain, which is copied twice, and a place among the admitted values.
	entryBytes := m.labels/max(batch.Len*dims, 1) + len(m.s.idNames) + 4
	total := cap(batch.Times)*(len(m.s.idNames)+dims)*columnBytes + m.ids + m.labels + cells*(3*grainCount*entryBytes+80)
	if total > smallBatchBytes && m.cells == nil {
		m.cells, m.sampledFrom = new(hll.Sketch), batch.Len
	}
	if total > m.charged {
		m.err = inflight.Charge(m.ctx, total-m.charged)
		m.charged = total
	}
	return m.err
}

// look adds up the events that have come since its last call.
func (m *meter) look(batch *input.Batch) {
	perID := 8
	if m.s.isExact() {
		perID = ordinalBytes
	}
	for _, column := range batch.IDs {
		for _, id := range column[m.events:] {
			if id != nil {
				m.ids += len(id) + perID
			}
		}
	}
	for dim, column := range batch.Groups {
		for i := m.events; i < batch.Len; i++ {
			m.labels += len(column[i])
			if m.cells != nil {
				m.cells.AddHash(xxh3.HashSeed(column[i], uint64(batch.Times[i]/3600)<<8|uint64(dim)))
			}
		}
	}
	m.events = batch.Len
}
