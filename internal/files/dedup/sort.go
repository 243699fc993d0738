package dedup

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory"
)

// recordSorter sorts the kept records. On its way there, a record is an entry:
//
//	the key's length (uvarint) | key | 1 if the text starts with the key, else 0 | the rest of the text
type recordSorter struct {
	*distinct.Sorter
	job          *Job
	key, scratch []byte

	source   *input.Source // of the last entry
	wholeRow bool          // is its id
}

// entry returns bytes that are valid until the next call.
func (s *recordSorter) entry(source *input.Source, id, text []byte) []byte {
	if source != s.source {
		s.source, s.wholeRow = source, len(s.job.ID.Fields) == 0 && source.HasFields()
	}
	key := id
	switch {
	case source.Format.IsInt64():
		if s.key = append(s.key[:0], text...); source.Format == input.Int64LE {
			slices.Reverse(s.key)
		}
		s.key[0] ^= 0x80 // negative values first
		key = s.key
	case id != nil && s.wholeRow:
		key = bytes.TrimRight(text, "\r\n")
	}
	rest, shared := bytes.CutPrefix(text, key)
	s.scratch = append(append(binary.AppendUvarint(s.scratch[:0], uint64(len(key))), key...), 0)
	if shared {
		s.scratch[len(s.scratch)-1] = 1
	}
	s.scratch = append(s.scratch, rest...)
	return s.scratch
}

func (s *recordSorter) add(entry []byte) error {
	length, n := binary.Uvarint(entry)
	return s.Add(entry[n:][:length], entry[n+int(length):])
}

func (s *recordSorter) writeTo(ctx context.Context, out *output) error {
	return s.Drain(ctx, func(key, value []byte) error {
		if value[0] == 0 {
			return out.write(value[1:])
		}
		s.scratch = append(append(s.scratch[:0], key...), value[1:]...)
		return out.write(s.scratch)
	})
}

// sortInts needs no set: equal values meet when they are sorted.
func sortInts(ctx context.Context, job *Job, reader *input.Reader, out *output) (Summary, error) {
	sorter := distinct.NewIntSorter(memory.NewBudget(job.TableBytes), job.Read.Temp, job.Read.Threads)
	defer sorter.Close()
	var read atomic.Int64
	_, err := reader.Scan(func() input.Consumer {
		writer := sorter.NewWriter()
		return func(_ context.Context, batch *input.Batch) error {
			read.Add(int64(batch.Len))
			return writer.Add(batch.Ints)
		}
	})
	if err != nil {
		return Summary{}, err
	}
	var kept int64
	var text []byte
	err = sorter.Drain(ctx, func(values []int64) error {
		text, kept = text[:0], kept+int64(len(values))
		for _, value := range values {
			text = appendInt(text, job.Read.Format, value)
		}
		return out.write(text)
	})
	return Summary{Read: read.Load(), Kept: kept, Repeats: read.Load() - kept}, err
}
