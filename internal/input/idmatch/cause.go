package idmatch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// Cause is why an id misses a list, and what mends that.
type Cause struct {
	What  string // such as "in another letter case"
	Rules string // id rules under which the two would match, with commas between them; or else
	Mend  string // what to do to the data
}

// explain reports whether two different ids are spellings of one, and if so how they differ.
func (s *speller) explain(a, b []byte) (Cause, bool) {
	if bytes.IndexByte(a, 0) >= 0 || bytes.IndexByte(b, 0) >= 0 {
		return s.explainComposed(bytes.Split(a, []byte{0}), bytes.Split(b, []byte{0}))
	}
	s.scratch = s.scratch[:0]
	var ofA, ofB [2][]byte
	piecesA, wrapA := s.unwrap(ofA[:0], a)
	piecesB, wrapB := s.unwrap(ofB[:0], b)
	if wrapA&wrapB&wrapSeveral != 0 {
		return Cause{}, false // rows and sentences may well share a part
	}
	for _, x := range piecesA {
		for _, y := range piecesB {
			if cause, same := s.compare(x, y); same {
				return withWrapping(cause, wrapA|wrapB, x), true
			}
		}
	}
	return Cause{}, false
}

func (s *speller) explainComposed(a, b [][]byte) (first Cause, same bool) {
	if len(a) != len(b) {
		return Cause{}, false
	}
	for i := range a {
		if bytes.Equal(a[i], b[i]) {
			continue
		}
		cause, same := s.explain(a[i], b[i])
		if !same {
			return Cause{}, false
		}
		first = cmp.Or(first, cause)
	}
	return first, true
}

// compare takes two unwrapped ids. The cause is empty if they are equal.
func (s *speller) compare(a, b []byte) (_ Cause, same bool) {
	if bytes.Equal(a, b) {
		return Cause{}, true
	}
	x, y := s.formOf(a), s.formOf(b)
	asPhone := func(region string) Cause {
		return Cause{What: "as a phone number in another spelling", Rules: "phone:" + cmp.Or(region, "REGION")}
	}
	switch {
	case x.national != nil && bytes.Equal(x.national, y.whole):
		return asPhone(x.region), true
	case y.national != nil && bytes.Equal(y.national, x.whole):
		return asPhone(y.region), true
	case x.national != nil && bytes.Equal(x.national, y.national) && x.region == y.region:
		return asPhone(x.region), true
	case !bytes.Equal(x.whole, y.whole):
		return Cause{}, false
	case x.isPhone || y.isPhone:
		return asPhone(cmp.Or(x.region, y.region)), true
	case bytes.Equal(idrule.Lower(a, &s.scratch), idrule.Lower(b, &s.scratch)):
		return Cause{What: "in another letter case", Rules: "lower"}, true
	case bytes.IndexByte(a, '.') >= 0 || bytes.IndexByte(b, '.') >= 0:
		return Cause{What: "as a decimal number", Rules: "number"}, true
	}
	return Cause{What: "with other leading zeros or another sign", Rules: "number"}, true
}

// withWrapping adds what stood round two ids to the cause that they themselves differ by.
func withWrapping(inner Cause, w wrapping, id []byte) Cause {
	var what, rules []string
	add := func(words, rule string) { what, rules = append(what, words), append(rules, rule) }
	if w&wrapUnicode != 0 {
		add("in another Unicode spelling (full-width, decomposed, or with invisible marks)", "nfkc")
	}
	switch {
	case w&wrapSeveral != 0:
		return Cause{What: "as one of several ids in one value", Mend: "give each id a row of its own"}
	case w&wrapNumbering != 0:
		return Cause{What: "behind redis-cli's numbering", Mend: "save the list with redis-cli --raw"}
	case w&wrapQuotes != 0:
		return Cause{What: "in quotes, brackets or other punctuation", Mend: "take those off"}
	case w&wrapName != 0:
		add("as an address with a display name or other text round it", "email")
	case w&wrapApostrophe == 0:
	case strings.HasPrefix(inner.Rules, "phone"):
		add("behind a spreadsheet's apostrophe", inner.Rules)
	case idrule.IsDigits(id):
		add("behind a spreadsheet's apostrophe", "number")
	default:
		add("behind a spreadsheet's apostrophe", "strip-prefix:'")
	}
	if inner.What != "" && (w&wrapName == 0 || inner.Rules != "lower") {
		add(inner.What, inner.Rules)
	}
	return Cause{What: strings.Join(what, " and "), Rules: strings.Join(slices.Compact(rules), ",")}
}
