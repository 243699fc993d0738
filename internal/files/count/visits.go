package count

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/files/distinct"
)

// visitLog counts by sorting, in memory that depends on neither the number of
// groups nor their size. Its entries sort by group, then id, then period:
//
//	key:   length | group | length + 1, or 0 for no id | id | the period's start (8)
//	value: events
type visitLog struct {
	sorter     *distinct.Sorter
	key, value []byte
}

const signBit = 1 << 63

func (v *visitLog) add(group, id []byte, start, events int64) error {
	v.key = append(binary.AppendUvarint(v.key[:0], uint64(len(group))), group...)
	if id == nil {
		v.key = append(v.key, 0)
	} else {
		v.key = append(binary.AppendUvarint(v.key, uint64(len(id)+1)), id...)
	}
	v.key = binary.BigEndian.AppendUint64(v.key, uint64(start)^signBit)
	v.value = binary.AppendUvarint(v.value[:0], uint64(events))
	return v.sorter.Add(v.key, v.value)
}

// count adds a row for each window of each group that has events.
func (v *visitLog) count(ctx context.Context, rows *rowSorter) error {
	w := windows{rows: rows, changes: map[int]cellCount{}}
	var visitor []byte // the key of the last entry, without its period
	counted := 0       // the windows before this one have the visitor already
	err := v.sorter.Drain(ctx, func(key, value []byte) error {
		length, n := binary.Uvarint(key)
		group, hasID := key[n:][:length], key[n+int(length)] != 0
		if !bytes.Equal(group, w.group) {
			if err := w.flush(); err != nil {
				return err
			}
			w.group = append(w.group[:0], group...)
		}
		who, when := key[:len(key)-8], key[len(key)-8:]
		if !bytes.Equal(who, visitor) {
			visitor, counted = append(visitor[:0], who...), 0
		}
		first := rows.indexOf(int64(binary.BigEndian.Uint64(when) ^ signBit))
		end := first + rows.query.Rolling
		if events, _ := binary.Uvarint(value); events > 0 {
			w.raise(first, end, cellCount{events: int64(events)})
		}
		if hasID && counted < end {
			w.raise(max(first, counted), end, cellCount{uniques: 1})
			counted = end
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.flush()
}

// windows is one group's counts, as the changes from each period's window to the next.
type windows struct {
	rows    *rowSorter
	group   []byte
	changes map[int]cellCount
	indexes []int
}

// raise adds to the windows from first up to end.
func (w *windows) raise(first, end int, by cellCount) {
	up, down := w.changes[first], w.changes[end]
	w.changes[first] = cellCount{up.events + by.events, up.uniques + by.uniques}
	w.changes[end] = cellCount{down.events - by.events, down.uniques - by.uniques}
}

func (w *windows) flush() error {
	w.indexes = w.indexes[:0]
	for index := range w.changes {
		w.indexes = append(w.indexes, index)
	}
	slices.Sort(w.indexes)
	var now cellCount
	for i, index := range w.indexes {
		now = cellCount{now.events + w.changes[index].events, now.uniques + w.changes[index].uniques}
		for ; now.events > 0 && index < min(w.indexes[i+1], len(w.rows.starts)); index++ {
			if err := w.rows.add(index, w.group, now.events, exactly(now.uniques)); err != nil {
				return err
			}
		}
	}
	// A map that was once large stays slow to walk.
	if clear(w.changes); len(w.indexes) > 64 {
		w.changes = map[int]cellCount{}
	}
	return nil
}
