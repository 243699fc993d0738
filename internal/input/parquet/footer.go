package parquet

import (
	"bytes"
	"errors"
	"slices"
)

// The numbers of fields in this package are those of the format's parquet.thrift.

type rowGroup struct {
	rows   int64
	chunks []chunk // one for each column
}

// chunk is the pages of one column in one row group.
type chunk struct {
	start, end int64 // in the file
	slots      int64 // values, with the nulls and empty lists
	codec      codec
	physical   physicalType
	encrypted  bool
	elsewhere  bool // its pages are in another file
}

// The memory that a parsed column and a parsed chunk take, at most.
const nodeBytes, chunkBytes = 512, 32

// javaWriter is how the Java library names itself in a footer.
const javaWriter = "parquet-mr"

var (
	errElsewhere = errors.New("this Parquet file only describes others; name the files that hold the rows")
	errJoined    = errors.New("this is several Parquet files joined together, which cannot be read as one; name each by itself")
)

// parseFooter reads a FileMetaData. The pages must end by dataEnd.
func (f *File) parseFooter(footer []byte, dataEnd int64) error {
	var nodes []*node
	var keyValues []byte
	var isJava bool
	var used int64
	t := newThriftReader(footer)
	for field := range t.fields() {
		switch field {
		case 2:
			for range t.elements() {
				n := parseNode(t)
				used += nodeBytes
				if used <= f.limit {
					nodes = append(nodes, n)
				}
			}
		case 3:
			f.Rows = t.size()
		case 4:
			for range t.elements() {
				f.parseRowGroup(t, &used)
			}
		case 5:
			keyValues = bytes.Clone(t.skip())
		case 6:
			isJava = bytes.Contains(t.binary(), []byte(javaWriter))
		}
	}
	if t.bad {
		return damaged("its footer cannot be read")
	}
	if used > f.limit {
		return &MemoryError{"the footer", used}
	}
	var err error
	if f.Schema, err = newSchema(nodes, isJava); err != nil {
		return err
	}
	f.keyValues = keyValues
	if err := f.checkAlone(dataEnd); err != nil {
		return err
	}
	if err := f.checkGroups(dataEnd); err != nil {
		return err
	}
	f.groups = slices.DeleteFunc(f.groups, func(g rowGroup) bool { return g.rows == 0 })
	return nil
}

// parseRowGroup adds to the memory used. Past the limit it only counts.
func (f *File) parseRowGroup(t *thriftReader, used *int64) {
	var group rowGroup
	for field := range t.fields() {
		switch field {
		case 1:
			for range t.elements() {
				c := f.parseChunk(t)
				*used += chunkBytes
				if *used <= f.limit {
					group.chunks = append(group.chunks, c)
				}
			}
		case 3:
			group.rows = t.size()
		}
	}
	*used += chunkBytes
	if *used <= f.limit {
		f.groups = append(f.groups, group)
	}
}

func (f *File) parseChunk(t *thriftReader) (c chunk) {
	var index int64
	for field := range t.fields() {
		switch field {
		case 1:
			c.elsewhere = len(t.binary()) > 0
		case 3:
			f.parseMetaData(t, &c)
		case 4, 6: // where an index of the pages starts, and then its length
			index = t.size()
		case 5, 7:
			f.lastEnd = max(f.lastEnd, index+t.size())
		case 8, 9:
			c.encrypted = true
		}
	}
	return c
}

func (f *File) parseMetaData(t *thriftReader, c *chunk) {
	var length, dictionary, bloomFilterEnd int64
	for field := range t.fields() {
		switch field {
		case 1:
			c.physical = physicalType(t.size())
		case 4:
			c.codec = codec(t.size())
		case 5:
			c.slots = t.size()
		case 7:
			length = t.size()
		case 9:
			c.start = t.size()
		case 11:
			dictionary = t.size()
		case 14, 15: // its start and its length
			bloomFilterEnd += t.size()
		}
	}
	if dictionary > 0 && (dictionary < c.start || c.start == 0) {
		c.start = dictionary
	}
	c.end = c.start + length
	f.lastEnd = max(f.lastEnd, c.end, bloomFilterEnd)
}

// checkAlone refuses files that have been joined, where the last one's footer would be taken
// for the first one's pages. The footer then stands later than it should, by the length of
// the files before its own. So one file's end and another's start meet about that far in.
func (f *File) checkAlone(dataEnd int64) error {
	const unlistedBytes = 64 << 10 // what a writer may put before the footer without saying so
	end := dataEnd - max(f.lastEnd, int64(len(Magic))) + int64(len(Magic))
	if end <= 2*int64(len(Magic)) {
		return nil
	}
	near := make([]byte, min(end, unlistedBytes))
	if err := readAt(f.r, near, end-int64(len(near))); err != nil {
		return err
	}
	if bytes.Contains(near, []byte(Magic+Magic)) {
		return errJoined
	}
	return nil
}

// checkGroups compares the footer's figures with each other, since no checksum covers it.
func (f *File) checkGroups(dataEnd int64) error {
	var rows int64
	for i, group := range f.groups {
		if len(group.chunks) != len(f.columns) {
			return damaged("row group %d has %d columns, and the schema %d", i+1, len(group.chunks), len(f.columns))
		}
		for j, c := range group.chunks {
			column := f.columns[j]
			switch {
			case c.elsewhere:
				return errElsewhere
			case c.encrypted, group.rows == 0 && c.slots == 0:
			case c.start < int64(len(Magic)), c.end > dataEnd, c.physical != column.physical,
				c.slots < group.rows, c.slots > group.rows && (column.maxRep == 0 || group.rows == 0):
				return damaged("its footer is wrong about the column %q of row group %d", column.path, i+1)
			}
		}
		rows = min(rows+group.rows, 1<<60)
	}
	if rows > 0 && len(f.columns) == 0 {
		return errors.New("the Parquet file has no columns")
	}
	if rows != f.Rows {
		return damaged("its row groups have %d rows, and its footer says %d", rows, f.Rows)
	}
	return nil
}
