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

// nextQuoted returns the next quoted field as it is written, less its quotes. One that is cut off ends with the line.
// The field is nil if there is none.
func nextQuoted(text []byte) (field, rest []byte) {
	open := 0
	for open < len(text) && text[open] != '"' {
		open++
	}
	if open == len(text) {
		return nil, nil
	}
	text = text[open+1:]
	first, isBackslash := scan.ScanQuoted(text)
	if !isBackslash && first < len(text) && endsField(text, first) {
		return text[:first], text[first+1:] // the usual case
	}
	for end := nextQuote(text, first); end >= 0; end = nextQuote(text, end+1) {
		if endsField(text, end) {
			return text[:end], text[end+1:]
		}
	}
	return text, nil
}

// nextQuote returns the offset of the first quote, at from or later, that no backslash escapes, or -1.
func nextQuote(text []byte, from int) int {
	for from < len(text) {
		length, isBackslash := scan.ScanQuoted(text[from:])
		from += length
		if !isBackslash {
			break
		}
		from += len(`\"`)
	}
	if from >= len(text) {
		return -1
	}
	return from
}

// unescaped trims a value, and undoes the \", \\ and \x22 that servers write in it.
func unescaped(text []byte, r *record.Row) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return idrule.Trim(text)
	}
	out := r.Scratch
	for i := 0; i < len(text); i++ {
		c := text[i]
		var decoded [1]byte
		switch {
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
	return idrule.Trim(r.Keep(out))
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

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// digitRun returns how many digits start text.
func digitRun(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func isInteger(text []byte) bool { return len(text) > 0 && digitRun(text) == len(text) }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// listEnd returns the end of the word that starts at from. A list such as "a, b : c", as nginx writes
// the hops of a request and its upstreams, counts as one word.
func listEnd(line []byte, from int) int {
	for at := from; ; {
		length := scan.IndexNear(line[at:], ' ')
		if length < 0 {
			return len(line)
		}
		at += length
		switch {
		case length > 0 && line[at-1] == ',':
			at++
		case hasPrefix(line[at:], " : "):
			at += len(" : ")
		default:
			return at
		}
	}
}
