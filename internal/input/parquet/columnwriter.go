package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
)

// maxPageBytes is large enough to compress well, and small enough to stay in a core's cache.
const maxPageBytes = 256 << 10

// columnWriter turns the cells of a column into version 1 pages of PLAIN values, which every reader knows.
type columnWriter struct {
	column    *node
	pageBytes int
	packer    *packer // nil for no compression

	reps, defs []uint8 // of the open page
	values     []byte
	openSlots  int

	pages           []byte // closed, and not yet written
	slots, unpacked int64  // of all closed pages
}

// packer compresses the pages of several columns.
type packer struct {
	zstd   *zstd.Encoder
	packed []byte
}

// add takes a cell from the start of cells, and returns the rest.
func (w *columnWriter) add(cells []byte) []byte {
	column := w.column
	for rep := uint8(0); ; {
		def, value, next, rest := readSlot(column, cells)
		if column.maxRep > 0 {
			w.reps = append(w.reps, rep)
		}
		if column.maxDef > 0 {
			w.defs = append(w.defs, def)
		}
		if value != nil && column.width == 0 {
			w.values = binary.LittleEndian.AppendUint32(w.values, uint32(len(value)))
		}
		w.values = append(w.values, value...)
		w.openSlots++
		rep, cells = next, rest
		if rep == 0 {
			break
		}
	}
	// A slot takes its reader a few bytes, even if it is null.
	if len(w.values)+4*w.openSlots >= w.pageBytes {
		w.endPage()
	}
	return cells
}

func (w *columnWriter) endPage() {
	if w.openSlots == 0 {
		return
	}
	body := appendLevels(appendLevels(nil, w.reps, w.column.maxRep), w.defs, w.column.maxDef)
	if w.column.physical == typeBool {
		w.values = packBools(w.values)
	}
	// The levels are short, so the values make way for them.
	w.values = append(w.values, body...)
	copy(w.values[len(body):], w.values)
	copy(w.values, body)
	stored := w.values
	if w.packer != nil {
		w.packer.packed = w.packer.zstd.EncodeAll(w.values, w.packer.packed[:0])
		stored = w.packer.packed
	}

	var data, header thriftWriter
	data.int(1, thriftI32, int64(w.openSlots))
	data.int(2, thriftI32, int64(encodingPlain))
	data.int(3, thriftI32, int64(encodingRuns))
	data.int(4, thriftI32, int64(encodingRuns))
	header.int(1, thriftI32, pageData)
	header.int(2, thriftI32, int64(len(w.values)))
	header.int(3, thriftI32, int64(len(stored)))
	header.int(4, thriftI32, int64(int32(crc32.ChecksumIEEE(stored))))
	header.raw(5, thriftStruct, data.end())
	head := header.end()

	w.pages = append(append(w.pages, head...), stored...)
	w.slots += int64(w.openSlots)
	w.unpacked += int64(len(head) + len(w.values))
	w.reps, w.defs, w.values, w.openSlots = w.reps[:0], w.defs[:0], w.values[:0], 0
}

func appendLevels(dst, levels []uint8, highest uint8) []byte {
	if highest == 0 {
		return dst
	}
	start := len(dst)
	dst = appendRuns(append(dst, 0, 0, 0, 0), levels, levelWidth(highest))
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// packBools turns a byte for each value into a bit, in place.
func packBools(values []byte) []byte {
	for i, value := range values {
		if i%8 == 0 {
			values[i/8] = 0
		}
		values[i/8] |= value << (i % 8)
	}
	return values[:(len(values)+7)/8]
}

func (w *columnWriter) writePages(out io.Writer) error {
	_, err := out.Write(w.pages)
	w.pages = w.pages[:0]
	return err
}
