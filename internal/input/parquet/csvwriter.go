package parquet

import (
	"encoding/binary"
	"io"
)

// CSVWriter turns typed rows into lines of CSV.
type CSVWriter struct {
	w      io.Writer
	schema *Schema
	assembler
	lines []byte
}

// NewCSVWriter returns a writer whose first write starts with the header. It must be closed, which does not close w.
func NewCSVWriter(w io.Writer, s *Schema) *CSVWriter {
	return &CSVWriter{w: w, schema: s, assembler: newAssembler(s), lines: s.Header()}
}

// Write takes typed rows, which must be whole.
func (c *CSVWriter) Write(rows []byte) (int, error) {
	for rest := rows; len(rest) > 0; {
		end := rowLengthBytes + binary.LittleEndian.Uint32(rest)
		c.lines = c.appendLine(c.lines, c.schema.fields, rest[rowLengthBytes:end])
		rest = rest[end:]
	}
	if c.misfit {
		return 0, errMisfit
	}
	return len(rows), c.flush()
}

// Close writes the header, if there has been no row.
func (c *CSVWriter) Close() error { return c.flush() }

func (c *CSVWriter) flush() error {
	_, err := c.w.Write(c.lines)
	c.lines = c.lines[:0]
	return err
}
