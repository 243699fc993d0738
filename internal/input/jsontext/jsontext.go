// Package jsontext carries users' values through JSON unchanged, where encoding/json would
// not: bytes that are not UTF-8, and ids that are written as numbers. It is a leaf that the
// client, the servers and the reports all use. Events are parsed by package input/json.
package jsontext

import (
	"fmt"
	"unicode/utf8"
)

// Unicode writes bytes that are not UTF-8 as \xNN, for a reply. encoding/json would make them all one character.
func Unicode(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(out, `\x%02x`, text[0])
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}

// AppendString passes bytes that are not UTF-8 through, as our reader does.
// encoding/json would replace them, and so make different ids the same.
func AppendString[T string | []byte](dst []byte, text T) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	start := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			dst, start = append(append(dst, text[start:i]...), '\\', c), i+1
		case c < ' ':
			dst, start = append(append(dst, text[start:i]...), '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), i+1
		}
	}
	return append(append(dst, text[start:]...), '"')
}
