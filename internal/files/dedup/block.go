package dedup

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/files/tally"
	"github.com/uniques-dev/uniques/internal/memory"
)

// A block is the records of one batch while they are held between two passes:
//
//	number of tickets (4) | a ticket for each record with an id (4 each) | records
//
// A record is its entry's length << tagBits | its tag (uvarint), and then the entry.
type block struct{ data []byte }

// A tag is what the first pass knows of a held record.
type tag uint8

const (
	tagAllowed   tag = iota // no list keeps it out
	tagBlocked              // a list does
	tagLate                 // the lists did not fit in memory, and say so later
	tagNoID                 // it has no id, and so no ticket
	tagDirective            // it is a log's #Fields line, and no record

	tagBits = 3
)

func (b *block) start(tickets []tally.Ticket) {
	b.data = append(binary.LittleEndian.AppendUint32(b.data[:0], uint32(len(tickets))), memory.Bytes(tickets)...)
}

func (b *block) add(t tag, entry []byte) {
	b.data = append(binary.AppendUvarint(b.data, uint64(len(entry))<<tagBits|uint64(t)), entry...)
}

// cutTickets takes the tickets off the front, into an empty slice.
func (b *block) cutTickets(tickets []tally.Ticket) []tally.Ticket {
	tickets = append(tickets, make([]tally.Ticket, binary.LittleEndian.Uint32(b.data))...)
	n := copy(memory.Bytes(tickets), b.data[4:])
	b.data = b.data[4+n:]
	return tickets
}

// cutRecord takes the next record off the front.
func (b *block) cutRecord() (t tag, entry []byte) {
	head, n := binary.Uvarint(b.data)
	end := n + int(head>>tagBits)
	entry, b.data = b.data[n:end], b.data[end:]
	return tag(head % (1 << tagBits)), entry
}
