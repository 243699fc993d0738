package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

const (
	maxGroupRows  = 1 << 20  // as pyarrow has it
	maxGroupBytes = 32 << 20 // compressed
)

// Writer makes a Parquet file of typed rows, under the schema that they were read with.
// It holds a row group in memory, compressed, until that is full.
type Writer struct {
	w          io.Writer
	schema     *Schema
	columns    []columnWriter
	groupBytes int

	offset     int64
	groupRows  int64
	rows       int64
	groups     []byte // their part of the footer
	groupCount int
}

// NewWriter returns a writer that takes about limit bytes of memory. It must be closed, which does not close w.
func NewWriter(w io.Writer, s *Schema, limit int64) *Writer {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(maxPageBytes), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false)) // valid options
	shared := &packer{zstd: encoder}
	// A quarter each for open and closed pages, since slices grow by doubling.
	pageBytes := min(max(limit/4/int64(len(s.columns)+1), 1<<10), maxPageBytes)
	writer := &Writer{w: w, schema: s, groupBytes: int(min(limit/4, maxGroupBytes))}
	for _, column := range s.columns {
		writer.columns = append(writer.columns, columnWriter{column: column, pageBytes: int(pageBytes), packer: shared})
	}
	return writer
}

// WithCount returns the schema with a last column of integers, for rows that [AppendCount] has extended.
func (s *Schema) WithCount(name string) *Schema {
	for slices.ContainsFunc(s.nodes[0].children, func(n *node) bool { return n.name == name }) {
		name += "_" // readers refuse two columns of one name
	}
	var column, root thriftWriter
	column.int(1, thriftI32, int64(typeInt64))
	column.int(3, thriftI32, required)
	column.raw(4, thriftBinary, appendThriftString(nil, name))
	root.raw(4, thriftBinary, appendThriftString(nil, s.nodes[0].name))
	root.int(5, thriftI32, s.nodes[0].childCount+1)
	count := &node{name: name, path: name, raw: column.end(), physical: typeInt64, width: 8}
	extended := *s.nodes[0]
	extended.raw, extended.children = root.end(), append(slices.Clone(extended.children), count)
	// Arrow's and pandas's own descriptions are left out, since they would hide the column.
	return &Schema{
		nodes:   slices.Concat([]*node{&extended}, s.nodes[1:], []*node{count}),
		columns: append(slices.Clone(s.columns), count), fields: append(slices.Clone(s.fields), count),
	}
}

// AppendCount appends a typed row with one more column.
func AppendCount(dst, row []byte, count int64) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(row)-rowLengthBytes+8))
	return binary.LittleEndian.AppendUint64(append(dst, row[rowLengthBytes:]...), uint64(count))
}

// Write takes typed rows, which must be whole.
func (w *Writer) Write(rows []byte) (int, error) {
	for rest := rows; len(rest) > 0; {
		rest = rest[rowLengthBytes:]
		held := 0
		for i := range w.columns {
			rest = w.columns[i].add(rest)
			held += len(w.columns[i].pages)
		}
		w.groupRows++
		if held >= w.groupBytes || w.groupRows == maxGroupRows {
			if err := w.endGroup(); err != nil {
				return 0, err
			}
		}
	}
	return len(rows), nil
}

func (w *Writer) begin() error {
	if w.offset > 0 {
		return nil
	}
	w.offset = int64(len(Magic))
	_, err := io.WriteString(w.w, Magic)
	return err
}

// endGroup writes the pages, and notes a RowGroup for the footer.
func (w *Writer) endGroup() error {
	if err := w.begin(); err != nil || w.groupRows == 0 {
		return err
	}
	var chunks []byte
	var unpacked int64
	for i, path := range columnPaths(w.schema.nodes[0], nil) {
		c := &w.columns[i]
		c.endPage()
		chunks = append(chunks, c.describe(path, w.offset)...)
		w.offset += int64(len(c.pages))
		unpacked += c.unpacked
		c.slots, c.unpacked = 0, 0
		if err := c.writePages(w.w); err != nil {
			return err
		}
	}
	var group thriftWriter
	group.list(1, thriftStruct, len(w.columns), chunks)
	group.int(2, thriftI64, unpacked)
	group.int(3, thriftI64, w.groupRows)
	w.groups = append(w.groups, group.end()...)
	w.groupCount++
	w.rows += w.groupRows
	w.groupRows = 0
	return nil
}

// columnPaths returns the names that lead to each column below a group.
func columnPaths(group *node, above []string) (paths [][]string) {
	for _, child := range group.children {
		path := append(slices.Clip(above), child.name)
		if child.physical == typeGroup {
			paths = append(paths, columnPaths(child, path)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

// describe returns the ColumnChunk for the closed pages, once they stand at an offset.
func (w *columnWriter) describe(path []string, offset int64) []byte {
	var names []byte
	for _, name := range path {
		names = appendThriftString(names, name)
	}
	var meta, chunk thriftWriter
	meta.int(1, thriftI32, int64(w.column.physical))
	meta.list(2, thriftI32, 2, binary.AppendVarint(binary.AppendVarint(nil, int64(encodingPlain)), int64(encodingRuns)))
	meta.list(3, thriftBinary, len(path), names)
	meta.int(4, thriftI32, int64(codecZstd))
	meta.int(5, thriftI64, w.slots)
	meta.int(6, thriftI64, w.unpacked)
	meta.int(7, thriftI64, int64(len(w.pages)))
	meta.int(9, thriftI64, offset)
	chunk.int(2, thriftI64, 0)
	chunk.raw(3, thriftStruct, meta.end())
	return chunk.end()
}

// Close writes the last row group and the footer.
func (w *Writer) Close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	var nodes []byte
	for _, n := range w.schema.nodes {
		nodes = append(nodes, n.raw...)
	}
	var footer thriftWriter
	footer.int(1, thriftI32, 1)
	footer.list(2, thriftStruct, len(w.schema.nodes), nodes)
	footer.int(3, thriftI64, w.rows)
	footer.list(4, thriftStruct, w.groupCount, w.groups)
	if w.schema.keyValues != nil {
		footer.raw(5, thriftList, w.schema.keyValues)
	}
	footer.raw(6, thriftBinary, appendThriftString(nil, w.schema.createdBy()))
	tail := footer.end()
	_, err := w.w.Write(append(binary.LittleEndian.AppendUint32(tail, uint32(len(tail))), Magic...))
	return err
}

// createdBy keeps the only sign that INT96 timestamps are instants.
func (s *Schema) createdBy() string {
	if slices.ContainsFunc(s.columns, func(n *node) bool { return n.physical == typeInt96 && n.isUTC }) {
		return "uniques (from " + javaWriter + ")"
	}
	return "uniques"
}
