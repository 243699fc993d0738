package idmatch

import (
	"bytes"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// A style is a way to write ids in which each has just one spelling. The exceptions are styleMixed and styleOther.
type style uint8

const (
	stylePlain         style = iota // in lower case, or a number with no leading zero: its own loose key
	styleUpper                      // in capitals
	styleInternational              // a plus sign and digits
	styleFixedWidth                 // digits of one length that have leading zeros, or may have a country code
	styleMixed                      // in capitals and small letters, and otherwise plain
	styleOther
	styleCount
)

type styleSet uint8

func (set styleSet) has(s style) bool { return set>>s&1 != 0 }

// rivals returns those of the styles in which an id of this one may have another spelling.
func (set styleSet) rivals(s style) styleSet {
	return set &^ (1 << s &^ (1<<styleMixed | 1<<styleOther))
}

// The classes of bytes.
const (
	classDigit = 1 << iota
	classLower
	classUpper
	classJoiner   // punctuation of ordinary ids
	classComposed // the zero between the fields of a composed id
	classSpecial  // space, quotes, separators, and all past ASCII
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= '0' && c <= '9':
			table[c] = classDigit
		case c >= 'a' && c <= 'z':
			table[c] = classLower
		case c >= 'A' && c <= 'Z':
			table[c] = classUpper
		case c == '-', c == '.', c == '_', c == '@', c == ':', c == '/', c == '+', c == '=':
			table[c] = classJoiner
		case c == 0:
			table[c] = classComposed
		default:
			table[c] = classSpecial
		}
	}
	return table
}()

// classesOf returns the classes of all of an id's bytes together.
func classesOf(id []byte) (all uint8) {
	if len(id) < 4 {
		for _, c := range id {
			all |= classes[c]
		}
		return all
	}
	// The last four may overlap the others, which does no harm.
	last := id[len(id)-4:]
	for ; len(id) > 4; id = id[4:] {
		all |= classes[id[0]] | classes[id[1]] | classes[id[2]] | classes[id[3]]
	}
	return all | classes[last[0]] | classes[last[1]] | classes[last[2]] | classes[last[3]]
}

// styler tells the styles of a list's ids, and of those that are compared with them.
type styler struct {
	phones bool
	width  atomic.Int64 // of styleFixedWidth: that of the first such id
}

// styleOf takes an id that is not empty.
func (s *styler) styleOf(id []byte) style {
	const letters = classLower | classUpper
	switch classesOf(id) {
	case classDigit:
		if (id[0] != '0' || len(id) == 1) && (!s.phones || len(id) < minBareInternational) {
			return stylePlain
		}
		return s.styleOfDigits(id)
	case classLower, classLower | classDigit:
		return stylePlain
	case classLower | classJoiner, classLower | classDigit | classJoiner:
		if !hasScheme(id) {
			return stylePlain
		}
	case classUpper, classUpper | classDigit, classUpper | classJoiner, classUpper | classDigit | classJoiner:
		if !hasScheme(id) {
			return styleUpper
		}
	case letters, letters | classDigit, letters | classJoiner, letters | classDigit | classJoiner:
		if !hasScheme(id) {
			return styleMixed
		}
	case classDigit | classJoiner:
		if id[0] == '+' && idrule.IsDigits(id[1:]) && id[1] != '0' {
			return styleInternational
		}
		if isIPv4(id) {
			return stylePlain
		}
	default:
		if bytes.IndexByte(id, 0) >= 0 && s.hasPlainParts(id) {
			return stylePlain
		}
	}
	return styleOther
}

func (s *styler) styleOfDigits(id []byte) style {
	if s.width.Load() == 0 {
		s.width.CompareAndSwap(0, int64(len(id)))
	}
	if s.width.Load() == int64(len(id)) {
		return styleFixedWidth
	}
	return styleOther
}

func (s *styler) hasPlainParts(id []byte) bool {
	for part := range bytes.SplitSeq(id, []byte{0}) {
		if len(part) > 0 && s.styleOf(part) != stylePlain {
			return false
		}
	}
	return true
}

// hasScheme reports whether an id starts as a link to an address or a phone number does.
func hasScheme(id []byte) bool {
	return len(id) > len("whatsapp:") && (id[3] == ':' || id[6] == ':' || id[8] == ':') && len(withoutScheme(id)) < len(id)
}

func withoutScheme(id []byte) []byte {
	for _, scheme := range [...]string{"mailto:", "tel:", "sms:", "whatsapp:"} {
		if len(id) > len(scheme) && bytes.EqualFold(id[:len(scheme)], []byte(scheme)) {
			return bytes.TrimLeft(id[len(scheme):], " ")
		}
	}
	return id
}

// isIPv4 is enough to tell an address from the other ids that are digits and punctuation.
func isIPv4(id []byte) bool { return bytes.Count(id, []byte(".")) == 3 && id[0] != '+' }
