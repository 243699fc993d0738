package input

import (
	"bytes"
	"errors"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/xlsx"
)

var errNoStoredValue = errors.New("a formula has no stored value; open the workbook in a spreadsheet and save it, so that its formulas are worked out")

// sheetParser reads a workbook's rows. A formula with no stored value makes its row unreadable where its field is needed.
type sheetParser struct {
	record.Parser
	withText bool
}

func (p sheetParser) Parse(data []byte, r *record.Row) (int, error) {
	n, err := p.Parser.Parse(data, r)
	mark := []byte(xlsx.NoStoredValue)
	if err != nil || !bytes.Contains(data[:n], mark) {
		return n, err
	}
	for _, value := range r.Values {
		if bytes.Contains(value, mark) {
			return n, errNoStoredValue
		}
	}
	if p.withText {
		if r.Text == nil {
			r.Text = data[:n]
		}
		r.Text, r.Remark = bytes.ReplaceAll(r.Text, mark, nil), "a formula has no stored value, so its cell is written empty"
	}
	return n, nil
}
