package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/uniques-dev/uniques/internal/input/jsontext"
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
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for _, r := range jsontext.Unicode(text) {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Defused puts an apostrophe before a value that a spreadsheet would run as a
// formula. A plain number, such as -5 or a phone number, is left as it is.
func Defused(value string) string {
	if value != "" && value[0] >= '0' && value[0] != '=' && value[0] != '@' {
		return value
	}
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
