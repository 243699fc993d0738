package xlsx

import (
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"unicode/utf16"

	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// maxCellBytes is far more than the 32,767 characters that a cell can hold.
const maxCellBytes = 1 << 20

var errCellTooLong = errors.New("a cell is longer than 1 MiB")

// tokens reads XML, and bounds the memory of one token.
type tokens struct {
	decoder *xml.Decoder
	limit   io.LimitedReader
	depth   int
	hasRoot bool
	// What the last appendText has met: a <f>, and a <v> or <t>, even an empty one.
	metFormula, metValue bool
}

func (w *workbook) tokens(part string) (*tokens, error) {
	r, err := w.open(part)
	t := &tokens{limit: io.LimitedReader{R: r}}
	t.decoder = xml.NewDecoder(&t.limit)
	return t, err
}

// next returns io.EOF only after a whole document.
func (t *tokens) next() (xml.Token, error) {
	t.limit.N = maxCellBytes
	token, err := t.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		t.depth, t.hasRoot = t.depth+1, true
	case xml.EndElement:
		t.depth--
	}
	switch {
	case t.limit.N <= 0:
		return nil, damaged(errCellTooLong)
	case errors.Is(err, io.EOF) && (t.depth != 0 || !t.hasRoot):
		return nil, damaged(io.ErrUnexpectedEOF)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, damaged(err)
	}
	return token, err
}

// appendText reads to the end of the open element, and appends its value: the
// text of <t> and <v>, without formulas and phonetic guides.
func (t *tokens) appendText(dst []byte) ([]byte, error) {
	start := len(dst)
	inValue, inGuide := false, false
	t.metFormula, t.metValue = false, false
	for depth := t.depth; t.depth >= depth; {
		token, err := t.next()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			inValue = token.Name.Local == "t" || token.Name.Local == "v"
			t.metFormula, t.metValue = t.metFormula || token.Name.Local == "f", t.metValue || inValue
			inGuide = inGuide || token.Name.Local == "rPh"
		case xml.EndElement:
			inValue, inGuide = false, inGuide && token.Name.Local != "rPh"
		case xml.CharData:
			if inValue && !inGuide {
				dst = append(dst, token...)
			}
		}
		if len(dst)-start > maxCellBytes {
			return nil, damaged(errCellTooLong)
		}
	}
	if slices.Contains(dst[start:], '_') {
		dst = append(dst[:start], escapedRune().ReplaceAllFunc(dst[start:], unescapeRune)...)
	}
	return dst, nil
}

// escapedRune is how a workbook writes what XML cannot hold, such as _x000D_. It is UTF-16, so an emoji takes a pair.
var escapedRune = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`_x[Dd][89ABab][[:xdigit:]]{2}__x[Dd][C-Fc-f][[:xdigit:]]{2}_|_x[[:xdigit:]]{4}_`)
})

// unescapeRune leaves half a pair as it is, so that ids which differ in it stay apart.
func unescapeRune(escape []byte) []byte {
	var units []uint16
	for one := range slices.Chunk(escape, len("_x000D_")) {
		unit, _ := strconv.ParseUint(string(one[2:6]), 16, 16) // the pattern has checked it
		units = append(units, uint16(unit))
	}
	if len(units) == 1 && utf16.IsSurrogate(rune(units[0])) {
		return escape
	}
	return []byte(string(utf16.Decode(units)))
}

// stringTable is the strings that cells refer to by number.
type stringTable struct {
	text    *spill.Buffer
	offsets *spill.Buffer // 8 bytes for the start of each string, and for the end of the last
}

func (w *workbook) readStrings(ctx context.Context, temp *spill.File) (stringTable, error) {
	table := stringTable{temp.NewBuffer(), temp.NewBuffer()}
	part := w.target(func(_, kind string) bool { return kind == "sharedStrings" })
	if part == "" {
		return table, nil
	}
	t, err := w.tokens(part)
	if err == nil {
		err = table.add(nil)
	}
	var text []byte
	for err == nil && ctx.Err() == nil {
		var token xml.Token
		token, err = t.next()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			if text, err = t.appendText(text[:0]); err == nil {
				err = table.add(text)
			}
		}
	}
	if errors.Is(err, io.EOF) || err == nil {
		err = context.Cause(ctx)
	}
	return table, err
}

func (s stringTable) add(text []byte) error {
	if _, err := s.text.Write(text); err != nil {
		return err
	}
	_, err := s.offsets.Write(binary.LittleEndian.AppendUint64(nil, uint64(s.text.Size())))
	return err
}

func (s stringTable) get(number []byte) ([]byte, error) {
	index, err := strconv.ParseUint(string(number), 10, 32)
	if err != nil || int64(index+2)*8 > s.offsets.Size() {
		return nil, damaged(fmt.Errorf("a cell refers to string %.20q, which is not there", number))
	}
	var bounds [16]byte
	if _, err := s.offsets.ReadAt(bounds[:], int64(index)*8); err != nil {
		return nil, err
	}
	start := binary.LittleEndian.Uint64(bounds[:])
	text := make([]byte, binary.LittleEndian.Uint64(bounds[8:])-start)
	_, err = s.text.ReadAt(text, int64(start))
	return text, err
}
