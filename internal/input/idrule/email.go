package idrule

import (
	"bytes"
	"fmt"
)

// Email returns the address in a text such as "Sales <Sales@Example.com>", in lower case.
// Text with no address only loses its capitals. Text with several is an error, since
// to keep one would lose the others.
func Email(id []byte, scratch *[]byte) ([]byte, error) {
	var address []byte
	for found := range Addresses(id) {
		if address != nil && !bytes.EqualFold(address, found) {
			return nil, fmt.Errorf("%.80q holds several e-mail addresses; give each a row of its own", id)
		}
		address = found
	}
	if address == nil {
		address = id
	}
	return Lower(address, scratch), nil
}

// Addresses yields the e-mail addresses in a text. One that is only the name before
// another in angle brackets, as in "ann@old.example" <ann@example.com>, is left out.
func Addresses(text []byte) func(yield func([]byte) bool) {
	return func(yield func([]byte) bool) {
		for {
			at := bytes.IndexByte(text, '@')
			if at < 0 {
				return
			}
			start, end := at, at+1
			for start > 0 && !endsAddress(text[start-1]) {
				start--
			}
			for end < len(text) && !endsAddress(text[end]) && text[end] != '?' && text[end] != '/' {
				end++
			}
			address := bytes.TrimRight(bytes.TrimLeft(text[start:end], "'"), "'.")
			isWhole := start < at && end > at+1
			isName := bytes.HasPrefix(bytes.TrimLeft(text[end:], `" `), []byte("<"))
			if isWhole && !isName && !yield(address) {
				return
			}
			text = text[end:]
		}
	}
}

func endsAddress(c byte) bool {
	switch c {
	case '<', '>', '(', ')', '[', ']', '"', ',', ';', ':', '|':
		return true
	}
	return c <= ' '
}
