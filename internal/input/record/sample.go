package record

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// MaxSampleRecords is how many records of a file's start are used to detect its layout.
const MaxSampleRecords = 500

// SampleLines returns the first lines that are not blank, trimmed.
func SampleLines(sample []byte) [][]byte {
	var rows [][]byte
	for line := range bytes.Lines(sample) {
		if line = idrule.Trim(line); len(line) > 0 {
			if rows = append(rows, line); len(rows) == MaxSampleRecords {
				break
			}
		}
	}
	return rows
}

// EachSampled parses the sample's records, and passes on the values of the readable ones.
func EachSampled(l Layout, sample []byte, names []string, visit func(values [][]byte)) error {
	return EachInSample(l, sample, names, MaxSampleRecords, visit)
}

// EachInSample is [EachSampled] for up to so many records.
func EachInSample(l Layout, sample []byte, names []string, most int, visit func(values [][]byte)) error {
	newParser, err := l.Bind(names)
	if err != nil {
		return err
	}
	p, r := newParser(), Row{Values: make([][]byte, len(names))}
	if state, ok := Unwrap(l).(Stateful); ok {
		p.Begin(state.Section())
	}
	for count := 0; len(sample) > 0 && count < most; {
		n, err := p.Parse(sample, &r)
		if sample = sample[n:]; err == nil {
			visit(r.Values)
		}
		if !errors.Is(err, ErrNoRecord) {
			count++
		}
	}
	return nil
}

// IsUTF8 allows for a character that is cut off at the end of a sample.
func IsUTF8(sample []byte) bool {
	for cut := 0; cut < utf8.UTFMax && cut <= len(sample); cut++ {
		if utf8.Valid(sample[:len(sample)-cut]) {
			return cut == 0 || !utf8.FullRune(sample[len(sample)-cut:])
		}
	}
	return false
}

// EncodingAdvice ends a message about text that is not UTF-8.
const EncodingAdvice = "name its encoding with --encoding, such as gbk, big5, shift_jis or windows-1252"
