package parquet

import "encoding/binary"

// A cell is all that one column has in one row. It is the form in which rows leave their pages,
// to be put together as CSV or JSON, or to pass through dedup with their types:
//
//	slot: the definition level, if the column has any | the value, if the slot has one
//	value: its length (uvarint), if the column's width varies | its bytes
//	cell: slot
//	cell of a list: slot | the next one's repetition level | slot ... | 0
//	typed row: the length of the rest (4) | a cell for each column

const (
	rowLengthBytes = 4
	maxRowBytes    = 16 << 20 // as for any record
)

// slotReader takes the cells of one column from a block.
type slotReader struct {
	span
	rest []span
}

func newSlotReader(spans []span) slotReader { return slotReader{spans[0], spans[1:]} }

func (r *slotReader) appendCell(dst []byte) []byte {
	column := r.column
	for {
		def := column.maxDef
		if len(r.defs) > 0 {
			def = r.defs[r.from]
		}
		if column.maxDef > 0 {
			dst = append(dst, def)
		}
		if def == column.maxDef {
			value := r.value(r.firstValue)
			r.firstValue++
			if column.width == 0 {
				dst = binary.AppendUvarint(dst, uint64(len(value)))
			}
			dst = append(dst, value...)
		}
		r.from++
		if column.maxRep == 0 {
			return dst
		}
		if r.from == r.to && len(r.rest) > 0 {
			*r = newSlotReader(r.rest)
		}
		if r.from == r.to || r.reps[r.from] == 0 {
			return append(dst, 0)
		}
		dst = append(dst, r.reps[r.from])
	}
}

// skip passes over some rows. It returns scratch, which it may have used.
func (r *slotReader) skip(rows int, scratch []byte) []byte {
	if r.column.maxRep == 0 {
		r.firstValue += r.countValues(r.from, r.from+rows)
		r.from += rows
		return scratch
	}
	for range rows {
		scratch = r.appendCell(scratch[:0])
	}
	return scratch
}

// readSlot takes a cell's first slot. The value is nil for a null. rep is the next slot's level, or 0 if there is none.
func readSlot(column *node, cell []byte) (def uint8, value []byte, rep uint8, rest []byte) {
	if column.maxDef > 0 {
		def, cell = cell[0], cell[1:]
	}
	if def == column.maxDef {
		length := column.width
		if length == 0 {
			varying, n := binary.Uvarint(cell)
			length, cell = int(varying), cell[n:]
		}
		value, cell = cell[:length], cell[length:]
	}
	if column.maxRep > 0 {
		rep, cell = cell[0], cell[1:]
	}
	return def, value, rep, cell
}

// cutCell splits the first cell from those that follow it.
func cutCell(column *node, cells []byte) (cell, rest []byte) {
	rest = cells
	for rep := uint8(1); rep != 0; {
		_, _, rep, rest = readSlot(column, rest)
	}
	return cells[:len(cells)-len(rest)], rest
}
