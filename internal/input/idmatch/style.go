package idmatch

import (
	"bytes"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// A style is a way to write ids in which each has just one spelling. The exceptions are styleMixed and styleOther.
type style uint8

const (
	styleLower         style = iota // in lower case: its own loose key
	styleUpper                      // in capitals
	styleMixed                      // in capitals and small letters
	styleNumber                     // a number with no leading zero, or other digits that are their own loose key
	styleInternational              // a plus sign and digits
	styleFixedWidth                 // digits of one length that have leading zeros, or may have a country code
	styleOther
	styleCount
)

type styleSet uint8

func (set styleSet) has(s style) bool { return set>>s&1 != 0 }

// rivals returns those of the styles in which an id of this one may have another spelling.
func (set styleSet) rivals(s style) styleSet { return set & rivalStyles[s] }

// An id with letters is never a spelling of one without, unless one of them is of styleOther.
var rivalStyles = [styleCount]styleSet{
	styleLower:         1<<styleOther | 1<<styleUpper | 1<<styleMixed,
	styleUpper:         1<<styleOther | 1<<styleLower | 1<<styleMixed,
	styleMixed:         1<<styleOther | 1<<styleLower | 1<<styleUpper | 1<<styleMixed,
	styleNumber:        1<<styleOther | 1<<styleInternational | 1<<styleFixedWidth,
	styleInternational: 1<<styleOther | 1<<styleNumber | 1<<styleFixedWidth,
	styleFixedWidth:    1<<styleOther | 1<<styleNumber | 1<<styleInternational,
	styleOther:         1<<styleCount - 1,
}

// The classes of bytes.
const (
	classDigit = 1 << iota
	classLower
	classUpper
	classJoiner   // punctuation of ordinary ids
	classAt       // of an e-mail address
	classDivider  // a colon or a slash, which may part an id from other text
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
		case c == '-', c == '.', c == '_', c == '+', c == '=':
			table[c] = classJoiner
		case c == '@':
			table[c] = classAt
		case c == ':', c == '/':
			table[c] = classDivider
		case c == 0:
			table[c] = classComposed
		default:
			table[c] = classSpecial
		}
	}
	return table
}()

// pairClasses has the classes of each two bytes together, which halves the look-ups. It is made when a list first needs it.
var pairClasses = sync.OnceValue(func() *[1 << 16]uint8 {
	table := new([1 << 16]uint8)
	for pair := range table {
		table[pair] = classes[pair>>8] | classes[pair&0xff]
	}
	return table
})

// styler tells the styles of a list's ids, and of those that are compared with them.
type styler struct {
	phones bool
	pairs  *[1 << 16]uint8 // from pairClasses
	width  atomic.Int64    // of styleFixedWidth: that of the first such id
}

// classesOf returns the classes of all of an id's bytes together.
func (s *styler) classesOf(id []byte) (all uint8) {
	if len(id) < 8 {
		for _, c := range id {
			all |= classes[c]
		}
		return all
	}
	// The last word may overlap the others, which does no harm.
	pairs, word := s.pairs, binary.LittleEndian.Uint64(id[len(id)-8:])
	for at := 0; ; at += 8 {
		all |= pairs[uint16(word)] | pairs[uint16(word>>16)] | pairs[uint16(word>>32)] | pairs[word>>48]
		if at >= len(id)-8 {
			return all
		}
		word = binary.LittleEndian.Uint64(id[at : at+8])
	}
}

// styleOf takes an id that is not empty.
func (s *styler) styleOf(id []byte) style {
	all := s.classesOf(id)
	letters := all & (classLower | classUpper)
	switch {
	case all >= classComposed:
		if all&classComposed != 0 && s.hasPlainParts(id) {
			return styleLower
		}
	case all&classAt != 0 && (all&classDivider != 0 || id[len(id)-1] == '.'): // as in smtp:ann@example.com
	case all&classDivider != 0 && (hasScheme(id) || mayBeSeveral(id)):
	case letters == classLower:
		return styleLower
	case letters == classUpper:
		return styleUpper
	case letters != 0:
		return styleMixed
	case all == classDigit:
		if (id[0] != '0' || len(id) == 1) && (!s.phones || len(id) < minBareInternational) {
			return styleNumber
		}
		return s.styleOfDigits(id)
	case all&classDigit == 0:
	case id[0] == '+' && idrule.IsDigits(id[1:]) && id[1] != '0':
		return styleInternational
	case isIPv4(id) || isUUID(id):
		return styleNumber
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
		if len(part) == 0 {
			continue
		}
		if own := s.styleOf(part); own != styleLower && own != styleNumber {
			return false
		}
	}
	return true
}

// hasScheme reports whether an id starts as a link to an address or a phone number does.
func hasScheme(id []byte) bool {
	return len(id) > len("whatsapp:") && (id[3] == ':' || id[6] == ':' || id[8] == ':') && len(withoutScheme(id)) < len(id)
}

// mayBeSeveral reports whether an id starts as numbers with slashes between them do.
func mayBeSeveral(id []byte) bool {
	first, _, found := bytes.Cut(bytes.TrimLeft(id, "/"), []byte("/"))
	return found && countDigits(first) >= minGroupedDigits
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

// isUUID does the same for the rare UUID that has no letter, which in a long list would otherwise have every id looked up.
func isUUID(id []byte) bool {
	return len(id) == 36 && bytes.Count(id, []byte("-")) == 4 && idrule.IsDigits(id[:8]) && idrule.IsDigits(id[24:])
}
