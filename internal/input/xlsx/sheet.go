package xlsx

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// The size of a sheet, by the standard.
const maxRows, maxColumns = 1 << 20, 1 << 14

const (
	// widthRows is how many rows are read ahead to find the table's width, which
	// all rows are padded to. A workbook stores no empty cells.
	widthRows = 100
	// maxRowBytes equals the reader's limit on a record.
	maxRowBytes = 16 << 20
)

// NoStoredValue is the text of a cell whose formula has not been worked out, as in a workbook that
// a program has written. It is a character that Unicode sets aside for use inside programs.
const NoStoredValue = "\ufdd0"

// Sheet reads as CSV, with a line for each row, blank ones too.
type Sheet struct {
	Name   string
	Others []string // the other visible sheets that have cells

	ctx      context.Context
	tokens   *tokens // nil at the end
	strings  stringTable
	styles   []style
	from1904 bool

	rows  int // read so far
	width int
	text  bytes.Buffer
}

type sheetRow struct {
	blanksBefore int
	cells        []string
	bytes        int
}

// Read implements io.Reader.
func (s *Sheet) Read(p []byte) (int, error) {
	for s.text.Len() == 0 && s.tokens != nil {
		if err := s.convertRows(); err != nil {
			return 0, err
		}
	}
	return s.text.Read(p)
}

func (s *Sheet) convertRows() error {
	var rows []sheetRow
	isFirst := s.width == 0
	for size := 0; len(rows) < widthRows && size < maxCellBytes; {
		row, err := s.nextRow()
		if errors.Is(err, io.EOF) {
			s.tokens = nil
			break
		} else if err != nil {
			return err
		}
		if rows, size = append(rows, row), size+row.bytes; isFirst {
			s.width = max(s.width, len(row.cells))
		}
	}
	out := csv.NewWriter(&s.text)
	for _, row := range rows {
		for range row.blanksBefore {
			_ = out.Write(nil) // a buffer takes all
		}
		for len(row.cells) > 0 && len(row.cells) < s.width {
			row.cells = append(row.cells, "")
		}
		_ = out.Write(row.cells)
	}
	out.Flush()
	return context.Cause(s.ctx)
}

func (s *Sheet) nextRow() (sheetRow, error) {
	var row sheetRow
	for column := -1; ; {
		token, err := s.tokens.next()
		if err != nil {
			return row, err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "row" {
			return row, nil
		}
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "row":
			number, _ := strconv.Atoi(attribute(start, "r")) // without one, it is the next
			if number = max(number, s.rows+1); number > maxRows {
				return row, damaged(fmt.Errorf("row %d is past the last, %d", number, maxRows))
			}
			row.blanksBefore, s.rows = number-s.rows-1, number
		case "c":
			if column = max(column+1, columnOf(attribute(start, "r"))); column >= maxColumns {
				return row, damaged(fmt.Errorf("row %d has more than %d columns", s.rows, maxColumns))
			}
			value, err := s.cell(start)
			if err != nil {
				return row, err
			}
			if row.bytes += len(value); row.bytes > maxRowBytes {
				return row, fmt.Errorf("row %d is longer than the limit of %d MiB", s.rows, maxRowBytes>>20)
			}
			if value != "" {
				row.cells = append(append(row.cells, make([]string, column-len(row.cells))...), value)
			}
		}
	}
}

func (s *Sheet) cell(start xml.StartElement) (string, error) {
	kind := attribute(start, "t")
	index, _ := strconv.Atoi(attribute(start, "s")) // without one, it has the first style
	stored, err := s.tokens.appendText(nil)
	if err != nil {
		return "", err
	}
	if len(stored) == 0 {
		// Only a formula that gives text can have been worked out to nothing.
		if s.tokens.metFormula && (kind != "str" || !s.tokens.metValue) {
			return NoStoredValue, nil
		}
		return "", nil
	}
	switch kind {
	case "s":
		stored, err = s.strings.get(stored)
	case "b":
		return strconv.FormatBool(string(stored) != "0"), nil
	case "", "n":
		meaning := styleNumber
		if index >= 0 && index < len(s.styles) {
			meaning = s.styles[index]
		}
		return formatNumber(string(stored), meaning, s.from1904), nil
	}
	return string(stored), err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// columnOf returns 2 for the reference "C7", and -1 for none.
func columnOf(reference string) int {
	column := 0
	for i := 0; i < len(reference) && reference[i]-'A' < 26 && column <= maxColumns; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	return column - 1
}
