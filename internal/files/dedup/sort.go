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

// packer makes the entries in which records travel. For input order, an entry is just the
// record's text. For sorting it is
//
//	the key's length (uvarint) | key | 1 if the text starts with the key, else 0 | the rest of the text
type packer struct {
	job                  *Job
	number, key, scratch []byte

	source   *input.Source // of the last entry
	wholeRow bool          // is its id
}

// entry returns that of a batch's record. It is valid until the next call.
func (p *packer) entry(batch *input.Batch, i int) []byte {
	if p.job.Sort || len(batch.Ints) > 0 {
		return p.pack(batch, i)
	}
	return batch.Text[i]
}

func (p *packer) pack(batch *input.Batch, i int) []byte {
	source := batch.Source
	if source != p.source {
		p.source, p.wholeRow = source, len(p.job.ID.Fields) == 0 && source.HasFields() && source.Format != input.Parquet
	}
	var key, text []byte
	if len(batch.Ints) > 0 {
		p.number = appendInt(p.number[:0], source.Format, batch.Ints[i])
		text = p.number
	} else {
		key, text = batch.IDs[0][i], batch.Text[i]
	}
	switch {
	case !p.job.Sort:
		return text
	case source.Format.IsInt64():
		p.key = append(p.key[:0], text...)
		if source.Format == input.Int64LE {
			slices.Reverse(p.key)
		}
		p.key[0] ^= 0x80 // negative values first
		key = p.key
	case key != nil && p.wholeRow:
		key = bytes.TrimRight(text, "\r\n")
	}
	rest, shared := bytes.CutPrefix(text, key)
	p.scratch = append(append(binary.AppendUvarint(p.scratch[:0], uint64(len(key))), key...), 0)
	if shared {
		p.scratch[len(p.scratch)-1] = 1
	}
	p.scratch = append(p.scratch, rest...)
	return p.scratch
}

func splitEntry(entry []byte) (key, value []byte) {
	length, n := binary.Uvarint(entry)
	return entry[n:][:length], entry[n+int(length):]
}

// recordSorter sorts the kept records. Where they are counted, a value starts with the count (uvarint).
type recordSorter struct {
	sorter  *distinct.Sorter
	counted bool
	scratch []byte
}

func (s *recordSorter) add(entry []byte, times int64) error {
	key, value := splitEntry(entry)
	if s.counted {
		s.scratch = append(binary.AppendUvarint(s.scratch[:0], uint64(times)), value...)
		value = s.scratch
	}
	return s.sorter.Add(key, value)
}

// textOf returns an entry's record, which is valid until the next call.
func (s *recordSorter) textOf(entry []byte) []byte { return s.join(splitEntry(entry)) }

func (s *recordSorter) join(key, value []byte) []byte {
	if value[0] == 0 {
		return value[1:]
	}
	s.scratch = append(append(s.scratch[:0], key...), value[1:]...)
	return s.scratch
}

func (s *recordSorter) writeTo(ctx context.Context, out output) error {
	return s.sorter.Drain(ctx, func(key, value []byte) error {
		if !s.counted {
			return out.write(s.join(key, value), 0)
		}
		times, n := binary.Uvarint(value)
		return out.write(s.join(key, value[n:]), int64(times))
	})
}

// sortInts needs no set: equal values meet when they are sorted.
func sortInts(ctx context.Context, job *Job, reader *input.Reader, to *destination) error {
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
		return err
	}
	var kept int64
	var text []byte
	err = sorter.Drain(ctx, func(values []int64) error {
		text, kept = text[:0], kept+int64(len(values))
		for _, value := range values {
			text = appendInt(text, job.Read.Format, value)
		}
		return to.kept.write(text, 0)
	})
	to.summary = Summary{Read: read.Load(), Kept: kept, Repeats: read.Load() - kept}
	return err
}
