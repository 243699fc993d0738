package jsontext

import (
	"bytes"
	"iter"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// escapes yields the place and the value of each \uXXXX in valid JSON.
func escapes(text []byte) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for at := 0; at < len(text); at += 2 {
			skipped := bytes.IndexByte(text[at:], '\\')
			if skipped < 0 {
				return
			}
			at += skipped
			if at+escapeBytes > len(text) || text[at+1] != 'u' {
				continue
			}
			code, _ := strconv.ParseUint(string(text[at+2:at+escapeBytes]), 16, 16) // the JSON is valid
			if !yield(at, rune(code)) {
				return
			}
		}
	}
}

const escapeBytes = len(`\u0000`)

// hasLoneSurrogate reports whether valid JSON has half of a UTF-16 pair. encoding/json reads all those as one character.
func hasLoneSurrogate(text []byte) bool {
	var first rune // of a pair whose second half is due
	var due int
	for at, code := range escapes(text) {
		switch {
		case first != 0 && (at != due || utf16.DecodeRune(first, code) == utf8.RuneError):
			return true
		case first != 0:
			first = 0
		case utf16.IsSurrogate(code):
			first, due = code, at+escapeBytes
		}
	}
	return first != 0
}

// LostBytes reports whether encoding/json, in writing this, replaced bytes that were not UTF-8. Only then does it
// write the replacement character as an escape.
func LostBytes(marshalled []byte) bool {
	for _, code := range escapes(marshalled) {
		if code == utf8.RuneError {
			return true
		}
	}
	return false
}
