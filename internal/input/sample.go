package input

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// maxSampleRecords is how many records of a file's start are used to detect its layout.
const maxSampleRecords = 500

// sampleLines returns the first lines that are not blank, trimmed.
func sampleLines(sample []byte) [][]byte {
	var rows [][]byte
	for line := range bytes.Lines(sample) {
		if line = idrule.Trim(line); len(line) > 0 {
			if rows = append(rows, line); len(rows) == maxSampleRecords {
				break
			}
		}
	}
	return rows
}

// eachSampled parses the sample's records, and passes on the values of the readable ones.
func eachSampled(l layout, sample []byte, names []string, visit func(values [][]byte)) error {
	newParser, err := l.bind(names)
	if err != nil {
		return err
	}
	p, r := newParser(), row{values: make([][]byte, len(names))}
	if state, ok := unwrap(l).(stateful); ok {
		p.begin(state.Section())
	}
	for count := 0; len(sample) > 0 && count < maxSampleRecords; {
		n, err := p.parse(sample, &r)
		if sample = sample[n:]; err == nil {
			visit(r.values)
		}
		if !errors.Is(err, errNoRecord) {
			count++
		}
	}
	return nil
}

// isUTF8 allows for a character that is cut off at the end of a sample.
func isUTF8(sample []byte) bool {
	for cut := 0; cut < utf8.UTFMax && cut <= len(sample); cut++ {
		if utf8.Valid(sample[:len(sample)-cut]) {
			return cut == 0 || !utf8.FullRune(sample[len(sample)-cut:])
		}
	}
	return false
}

const encodingAdvice = "name its encoding with --encoding, such as gbk, big5, shift_jis or windows-1252"
