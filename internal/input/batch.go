package input

import "github.com/uniques-dev/uniques/internal/input/record"

// Batch is the selected records of one chunk, in columns. It and all its bytes
// are valid only until the function that is given it returns.
type Batch struct {
	// Seq is the batch's sequence number. Those of a scan count from 0, in input order, with no gap.
	Seq    int64
	Source *Source
	// Directive is the #Fields line that a W3C log's records stand under.
	Directive string

	Len    int
	IDs    [][][]byte // for each id of the selection; nil where a record has none
	Groups [][][]byte // for each group of the selection
	Times  []int64    // Unix seconds
	Text   [][]byte   // with the line ending, if there was one
	Ints   []int64    // if not empty, in place of IDs and Text

	// Repeats counts records that are left out, see [Selection.Condense].
	Repeats int
	// MakeText is set if Text holds only stand-ins so far, see [Reader.DeferText]. Pass it
	// Text, with nil for the records whose text is not wanted.
	MakeText func(texts [][]byte) error
}

// Reset empties the batch, and gives it columns for so many ids and groups.
func (b *Batch) Reset(ids, groups int) {
	if b.IDs == nil {
		b.IDs, b.Groups = record.Private[[][]byte](ids), record.Private[[][]byte](groups)
	}
	for i := range b.IDs {
		b.IDs[i] = b.IDs[i][:0]
	}
	for i := range b.Groups {
		b.Groups[i] = b.Groups[i][:0]
	}
	b.MakeText = nil
	b.Len, b.Repeats, b.Times, b.Text, b.Ints = 0, 0, b.Times[:0], b.Text[:0], b.Ints[:0]
}
