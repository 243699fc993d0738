// Package parquet reads Apache Parquet files for package input, and writes the rows that dedup keeps.
//
// A file is a series of row groups, and then a footer that has the schema and says where
// everything is. A row group has a chunk for each column, and a chunk is a series of pages,
// each compressed by itself:
//
//	"PAR1" | row group | row group ... | footer | the footer's length (4) | "PAR1"
//
// A [Table] is the way in. Its scanner has a loader decode the pages of the wanted columns, several
// at a time, and cuts them into blocks of rows. On each worker, a decoder then gives a block's
// values as the text that a CSV file would have. A [Writer] puts rows back into a Parquet file.
//
// The format is decoded here, and not by a library, so that every length is checked against
// the memory cap before it is allocated, and so that values stay in the page that holds them.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Magic starts and ends a file. One whose footer is encrypted has EncryptedMagic.
const (
	Magic          = "PAR1"
	EncryptedMagic = "PARE"
)

var (
	errNotParquet = errors.New("this is not a Parquet file")
	errCutOff     = errors.New("the Parquet file is cut off, or still being written; copy or download it again")
	errEncrypted  = errors.New("the Parquet file is encrypted; write it again without encryption")
	errDamaged    = errors.New("the Parquet file is damaged")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errDamaged, fmt.Sprintf(format, args...))
}

// MemoryError says that a part of the file, which can only be read whole, does not fit in memory.
type MemoryError struct {
	Part  string
	Bytes int64 // the limit under which it would fit
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("%s of the Parquet file asks for %d MB, which is more than the memory cap allows", e.Part, e.Bytes/1e6+1)
}

// File is an open file's footer. It is safe for concurrent use.
type File struct {
	*Schema
	Rows int64

	r       io.ReaderAt
	limit   int64 // on the memory for the footer, and on that for pages
	groups  []rowGroup
	lastEnd int64 // of all that the footer points to
}

// Open reads the footer. Reading the file will take about limit bytes of memory at most.
func Open(r io.ReaderAt, size, limit int64) (*File, error) {
	const tailBytes = 4 + len(Magic)
	var head [len(Magic)]byte
	var tail [tailBytes]byte
	if size < int64(len(head)) {
		return nil, errCutOff
	}
	if err := readAt(r, head[:], 0); err != nil {
		return nil, err
	}
	switch {
	case string(head[:]) == EncryptedMagic:
		return nil, errEncrypted
	case string(head[:]) != Magic:
		return nil, errNotParquet
	case size < int64(len(head)+tailBytes):
		return nil, errCutOff
	}
	if err := readAt(r, tail[:], size-int64(tailBytes)); err != nil {
		return nil, err
	}
	if string(tail[4:]) != Magic {
		return nil, errCutOff
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	start := size - int64(tailBytes) - length
	if start < int64(len(head)) {
		return nil, damaged("its footer is longer than the file")
	}
	if length > limit {
		return nil, &MemoryError{"the footer", length}
	}
	footer := make([]byte, length)
	if err := readAt(r, footer, start); err != nil {
		return nil, err
	}
	f := &File{r: r, limit: limit}
	if err := f.parseFooter(footer, start); err != nil {
		return nil, err
	}
	return f, nil
}

func readAt(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errCutOff
	}
	return err
}
