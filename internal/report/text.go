package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// widths does not look at the locale, so a table is the same everywhere.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}

func displayWidth(text string) int {
	if isPlain(text) {
		return len(text)
	}
	return widths.StringWidth(text)
}

// Printable escapes what could steer a terminal or break a line: control
// characters, changes of direction, and bytes that are not UTF-8.
func Printable(text string) string {
	return escape(text, func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	})
}

// Unicode writes bytes that are not UTF-8 as \xNN. JSON would make them all one character.
func Unicode(text string) string { return escape(text, func(rune) bool { return false }) }

func escape(text string, unsafe func(rune) bool) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unsafe(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Defused puts an apostrophe before a value that a spreadsheet would run as a
// formula. A plain number, such as -5 or a phone number, is left as it is.
func Defused(value string) string {
	rest := strings.TrimLeft(value, " \t\r\n")
	if rest == "" || !strings.Contains("=+-@", rest[:1]) && !strings.Contains("\t\r", value[:1]) {
		return value
	}
	if (value[0] == '+' || value[0] == '-') && strings.Trim(value[1:], "0123456789.") == "" {
		return value
	}
	return "'" + value
}

// Grouped writes a count with commas between its thousands.
func Grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// terminalJSON escapes the control characters that JSON itself allows.
func terminalJSON(encoded []byte, style Style) []byte {
	if style.Columns == 0 {
		return encoded
	}
	var out []byte
	for _, r := range string(encoded) {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
