package weblog

import (
	"bytes"
	"encoding/hex"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// spanning returns the bytes from the start of first to the end of last, which are slices of one line.
func spanning(first, last []byte) []byte { return first[:cap(first)-cap(last)+len(last)] }

func nextWord(text []byte) (word, rest []byte) {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if end := bytes.IndexByte(text, ' '); end >= 0 {
		return text[:end], text[end:]
	}
	return text, nil
}

func nthWord(text []byte, n int) []byte {
	word, rest := nextWord(text)
	for ; n > 0 && len(word) > 0; n-- {
		word, rest = nextWord(rest)
	}
	return word
}

// nextQuoted returns the next quoted field, unescaped. One that is cut off ends with the line.
func nextQuoted(text []byte, r *record.Row) (field, rest []byte) {
	open := 0
	for open < len(text) && text[open] != '"' {
		open++
	}
	if open == len(text) {
		return nil, nil
	}
	text = text[open+1:]
	if end, escaped := scan.ScanQuoted(text); !escaped && end < len(text) && endsField(text, end) {
		return idrule.Trim(text[:end]), text[end+1:]
	}
	out := r.Scratch
	for i := 0; i < len(text); i++ {
		c := text[i]
		var decoded [1]byte
		switch {
		case c == '"' && endsField(text, i):
			return idrule.Trim(r.Keep(out)), text[i+1:]
		case c != '\\' || i+1 == len(text):
		case text[i+1] == '"' || text[i+1] == '\\':
			i++
			c = text[i]
		case text[i+1] == 'x' && i+3 < len(text):
			if _, err := hex.Decode(decoded[:], text[i+2:i+4]); err == nil {
				c, i = decoded[0], i+3
			}
		}
		out = append(out, c)
	}
	return idrule.Trim(r.Keep(out)), nil
}

// endsField allows for old servers, which wrote a quote inside a field as it was.
func endsField(text []byte, quote int) bool {
	return quote+1 == len(text) || text[quote+1] == ' ' || text[quote+1] == '\t' || text[quote+1] == '"' && quote+2 < len(text) && text[quote+2] != ' '
}

// dashless empties the "-" that logs write for no value.
func dashless(value []byte) []byte {
	if len(value) == 1 && value[0] == '-' {
		return nil
	}
	return value
}
