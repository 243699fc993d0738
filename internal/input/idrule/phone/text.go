package phone

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const maxTextBytes = 250

// punctuation may stand between digits: dashes, spaces, brackets, dots, slashes and tildes, of any width.
const punctuation = `-x*()./~\[\] \x{2010}-\x{2015}\x{2212}\x{30FC}\x{FF0D}-\x{FF0F}\x{A0}\x{AD}\x{200B}\x{2060}\x{3000}` +
	`\x{FF08}\x{FF09}\x{FF3B}\x{FF3D}\x{2053}\x{223C}\x{FF5E}`

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// floatTail is what a column of floats adds to a whole number.
	floatTail = lazy(`^(\+?\d{7,})\.0+$`)
	// allowedWords are the only letters of a number. Any other may be a key of the keypad, or a slip.
	allowedWords = lazy(`(?i)^tel:|(x|ext\.?|extension)\s*\d+$`)
	secondNumber = lazy(`[\\/] *x.*`)
	numberShape  = lazy(`(?i)^(\p{Nd}{2}|[+＋]*([` + punctuation + `]*\p{Nd}){3,}[` + punctuation + `\p{Nd}]*)$`)
	// extension is digits that are dialled once the call is answered: after a word, a sign or a pause.
	extension = lazy(`(?i)(` + beforeLabel + `ext(ension)?` + afterLabel + `\p{Nd}{1,20}#?` +
		`|` + beforeLabel + `[x#＃~～,]` + afterLabel + `\p{Nd}{1,9}#?` +
		`|[ \x{A0}\t]*,,` + afterLabel + `\p{Nd}{1,15}#?` +
		`|[- ]+\p{Nd}{1,6}#)$`)
)

const beforeLabel, afterLabel = `[ \x{A0}\t,]*`, `[:.．]?[ \x{A0}\t,-]*`

// dialled returns the digits of a number, less any extension, and whether a plus sign
// stands before them. It returns no digits for text that is no number.
func dialled(text string) (digits string, hasPlus bool) {
	if !isSimple(text) {
		text = numberIn(text)
	}
	if len(text) > maxTextBytes {
		return "", false
	}
	return strings.Map(asciiDigit, text), strings.HasPrefix(text, "+") || strings.HasPrefix(text, "＋")
}

// isSimple reports whether the text is just digits and the commonest punctuation, after at most one plus sign.
func isSimple(text string) bool {
	return strings.Trim(strings.TrimPrefix(text, "+"), "0123456789 -()") == ""
}

// numberIn cuts off what stands before and after a number. It returns "" if the rest is none.
func numberIn(text string) string {
	text = floatTail().ReplaceAllString(text, "$1")
	hasWords := strings.ContainsFunc(allowedWords().ReplaceAllString(text, ""), unicode.IsLetter)
	start := strings.IndexFunc(text, func(r rune) bool { return r == '+' || r == '＋' || unicode.IsDigit(r) })
	if hasWords || start < 0 || len(text) > maxTextBytes || strings.Contains(text, ";") {
		return ""
	}
	text = secondNumber().ReplaceAllString(text[start:], "")
	for _, number := range []string{extension().ReplaceAllString(text, ""), text} {
		if numberShape().MatchString(number) {
			return number
		}
	}
	return ""
}

// asciiDigit is a mapping that drops all but digits, and turns Arabic, Persian and full-width ones into 0 to 9.
func asciiDigit(r rune) rune {
	for _, zero := range [...]rune{'0', '٠', '۰', '０'} {
		if r >= zero && r <= zero+9 {
			return '0' + r - zero
		}
	}
	if unicode.IsDigit(r) {
		return r // which no plan has
	}
	return -1
}

const labels = `tel|telephone|phone|ph|mob|mobile|cell|home|work|office|fax|sms|mms|rcs|callto|whatsapp|viber|signal|电话|手机`

var (
	labelBefore = lazy(`(?i)^(` + labels + `)\s*[.:：]*/*\s*`)
	labelAfter  = lazy(`(?i)\s*\((` + labels + `)\)$|;(ext|isub)=\d+$|;user=phone$`)
	// address has a number that starts with its country code, with or without a plus sign.
	address = lazy(`(?i)^(?:(?:https?://)?wa\.me/\+?(\d+)|\+?(\d+)(?::\d+)?@(?:s\.whatsapp\.net|c\.us)|whatsapp:(\d{11,})|sips?:\+([\d.-]+)@\S+)$`)
)

// withoutLabels takes off what messaging services and address books put round a number, and invisible marks in it.
func withoutLabels(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	text = address().ReplaceAllString(text, "+$1$2$3$4")
	text = labelBefore().ReplaceAllString(text, "")
	text = labelAfter().ReplaceAllString(text, "")
	if rest, escaped := strings.CutPrefix(text, "%2B"); escaped {
		return "+" + rest
	}
	return text
}
