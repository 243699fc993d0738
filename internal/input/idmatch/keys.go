package idmatch

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/idrule/phone"
)

// speller works out the loose spellings of ids. It serves one goroutine.
type speller struct {
	phones  bool
	scratch []byte
	pieces  [][]byte
}

// appendKeys appends an id's loose keys: the hashes of what is left of it when every difference of spelling is gone.
func (s *speller) appendKeys(keys []uint64, id []byte, st style) []uint64 {
	s.scratch = s.scratch[:0]
	switch {
	case st == styleLower || st == styleNumber:
		return append(keys, xxh3.Hash(id))
	case st == styleUpper || st == styleMixed:
		return append(keys, xxh3.Hash(s.lowerASCII(id)))
	case st == styleFixedWidth && !s.phones:
		return append(keys, xxh3.Hash(withoutZeros(id)))
	case bytes.IndexByte(id, 0) >= 0:
		return append(keys, xxh3.Hash(s.composedKey(id)))
	}
	s.pieces, _ = s.unwrap(s.pieces[:0], id)
	for _, piece := range s.pieces {
		form := s.formOf(piece)
		keys = append(keys, xxh3.Hash(form.whole))
		if form.national != nil {
			keys = append(keys, xxh3.Hash(form.national))
		}
	}
	return keys
}

// lowerASCII returns an ASCII id in lower case. It takes eight bytes at a time, the last of which may overlap those before.
func (s *speller) lowerASCII(id []byte) []byte {
	if len(id) < 8 {
		return idrule.Lower(id, &s.scratch)
	}
	const ones = 0x0101010101010101
	s.scratch = slices.Grow(s.scratch, len(id))
	lower := s.scratch[:len(id)]
	for at := 0; at < len(id); at += 8 {
		at := min(at, len(id)-8)
		word := binary.LittleEndian.Uint64(id[at:])
		// Adding 0x80-c sets the top bit of each byte that is c or more. That bit, moved down, is the one between A and a.
		capitals := (word + (0x80-'A')*ones) &^ (word + (0x80-'Z'-1)*ones) & (0x80 * ones)
		binary.LittleEndian.PutUint64(lower[at:], word|capitals>>2)
	}
	return lower
}

// composedKey joins the loose spelling of each of an id's fields.
func (s *speller) composedKey(id []byte) []byte {
	var parts [][]byte
	for part := range bytes.SplitSeq(id, []byte{0}) {
		s.pieces, _ = s.unwrap(s.pieces[:0], part)
		parts = append(parts, s.formOf(s.pieces[0]).whole)
	}
	return bytes.Join(parts, []byte{0})
}

// A form is the loose spelling of a single id.
type form struct {
	whole []byte
	// For what may be a phone number with a country code: the digits after that code, and its region.
	national []byte
	region   string
	isPhone  bool // it is written as only phone numbers are
}

const (
	minNationalDigits = 7
	// minGroupedDigits keeps dates from being taken for phone numbers.
	minGroupedDigits = 9
	// minBareInternational is the fewest digits that are taken to start with a country code where no plus sign says so.
	minBareInternational = 11
	maxPhoneDigits       = 17
)

func (s *speller) formOf(piece []byte) form {
	f := form{whole: idrule.Number(piece, &s.scratch)}
	if !idrule.IsDigits(f.whole) {
		piece = withoutScheme(piece)
		digits := s.groupedDigits(piece)
		if digits == nil {
			return form{whole: idrule.Lower(f.whole, &s.scratch)}
		}
		f.whole, f.isPhone = withoutZeros(digits), true
	}
	if len(f.whole) <= minNationalDigits || len(f.whole) > maxPhoneDigits {
		return f
	}
	hasPlus := piece[0] == '+' || piece[1] == '+'
	f.isPhone = f.isPhone || hasPlus
	if hasPlus || (f.isPhone || s.phones) && len(f.whole) >= minBareInternational {
		region, national := phone.CutCountry(f.whole)
		if region != "" && len(national) >= minNationalDigits {
			f.region, f.national = region, withoutZeros(national)
		}
	}
	return f
}

// groupedDigits returns the digits of a text such as (202) 555-0143, or nil if it is not like that.
func (s *speller) groupedDigits(text []byte) []byte {
	isDecimal := bytes.Count(text, []byte(".")) == 1 && !bytes.ContainsAny(text, " -")
	if len(text) < minGroupedDigits || text[0] == '-' || isIPv4(text) || isDecimal {
		return nil
	}
	start := len(s.scratch)
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			s.scratch = append(s.scratch, c)
		case c != ' ' && c != '-' && c != '.' && c != '/' && c != '(' && c != ')' && (c != '+' || i > 1):
			return nil
		}
	}
	digits := s.scratch[start:]
	if len(digits) < minGroupedDigits || len(digits) > maxPhoneDigits {
		return nil
	}
	return digits
}

func withoutZeros(digits []byte) []byte {
	for len(digits) > 1 && digits[0] == '0' {
		digits = digits[1:]
	}
	return digits
}
