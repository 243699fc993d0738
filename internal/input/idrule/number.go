package idrule

import "bytes"

// Number gives a decimal number one spelling: with no leading apostrophe, plus sign or zeros,
// and no zeros that end a fraction. It works on the text, so no digit is lost. Other text stays as it is.
func Number(id []byte, scratch *[]byte) []byte {
	text := bytes.TrimPrefix(id, []byte("'"))
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if !negative {
		text = bytes.TrimPrefix(text, []byte("+"))
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if len(whole) == 0 || !IsDigits(whole) || !IsDigits(fraction) {
		return id
	}
	end := len(whole)
	if fraction = bytes.TrimRight(fraction, "0"); len(fraction) > 0 {
		end += 1 + len(fraction)
	}
	zeros := min(len(whole)-len(bytes.TrimLeft(whole, "0")), len(whole)-1)
	text = text[zeros:end]
	if !negative || string(text) == "0" {
		return text
	}
	start := len(*scratch)
	*scratch = append(append(*scratch, '-'), text...)
	return (*scratch)[start:]
}

// IsDigits reports whether text has nothing but the digits 0 to 9.
func IsDigits(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}
