// Package phone reads phone numbers as people write them, and writes them in the
// international form E.164, such as +12025550143. It serves the id rule phone:REGION.
//
// It accepts what Google's libphonenumber calls valid, from that library's data. The Go
// port of the library unpacks all of its data whenever a program starts, so only the
// tests import it: they write plans.tsv from it, and check that both give the same answers.
package phone

import (
	"bytes"
	"fmt"
	"strings"
)

// The fewest and most digits of a national number, which is what follows the country code.
const minDigits, maxDigits = 2, 17

// Region reads the numbers that are dialled in one country or territory. It is safe for concurrent use.
type Region struct{ home *plan }

// NewRegion returns the region with a two-letter code such as US.
func NewRegion(code string) (Region, error) {
	home := plans().byRegion[code]
	if home == nil {
		return Region{}, fmt.Errorf("unknown region %q: want two letters, as in phone:US or phone:CN", code)
	}
	return Region{home}, nil
}

// Append appends a number in its international form, and reports whether it is a valid one.
func (r Region) Append(dst, text []byte) (_ []byte, ok bool) {
	if out, ok := r.appendMobile(dst, text); ok {
		return out, true
	}
	code, national, ok := r.read(string(text))
	if !ok {
		code, national, ok = r.read(withoutLabels(string(text)))
	}
	if !ok {
		return dst, false
	}
	return append(append(append(dst, '+'), code...), national...), true
}

// appendMobile is the fast path, for the region's own mobile numbers with no prefix to take off.
func (r Region) appendMobile(dst, text []byte) (_ []byte, ok bool) {
	start := len(dst)
	dst = append(append(dst, '+'), r.home.code...)
	text = bytes.TrimPrefix(text, dst[start:])
	start = len(dst)
	for _, c := range text {
		switch {
		case c-'0' <= 9:
			dst = append(dst, c)
		case c != ' ' && c != '-' && c != '(' && c != ')':
			return nil, false
		}
	}
	national := dst[start:]
	return dst, len(national) > 0 && r.home.kinds[0].pattern().Match(national) && !r.home.anyPrefix().Match(national)
}

// read returns the country code and the national number of a valid number.
func (r Region) read(text string) (code, national string, ok bool) {
	digits, hasPlus := dialled(text)
	country, national := r.splitCountry(digits, hasPlus)
	if country == nil || len(national) < minDigits {
		return "", "", false
	}
	bare := country.withoutTrunk(national)
	if country.mayHaveLength(len(bare)) {
		national = bare
	}
	if isValid(country.code, national) {
		return country.code, national, true
	}
	national = renumbered(country.code, national)
	return country.code, national, isValid(country.code, national)
}

// splitCountry returns the plan that the digits lead to, or nil, and the digits that follow its code.
func (r Region) splitCountry(digits string, hasPlus bool) (*plan, string) {
	home := r.home
	if hasPlus {
		if country, rest := cutCountry(digits); country != nil {
			return country, rest
		}
		// People also write +0044, with both ways to dial abroad.
	}
	exit := home.exitPrefix().FindStringIndex(digits)
	if exit != nil && !strings.HasPrefix(digits[exit[1]:], "0") {
		return cutCountry(digits[exit[1]:])
	}
	if rest, found := strings.CutPrefix(digits, home.code); found {
		rest = home.withoutTrunk(rest)
		general := home.general.pattern()
		if home.isTooLong(len(digits)) || !general.MatchString(digits) && general.MatchString(rest) {
			return plans().byCode[home.code][0], rest
		}
	}
	if hasPlus {
		return nil, ""
	}
	return home, digits
}

// cutCountry returns the main plan of the country code that starts the digits, or nil, and the rest.
func cutCountry(digits string) (*plan, string) {
	for n := 1; n <= min(3, len(digits)); n++ {
		if sharing := plans().byCode[digits[:n]]; sharing != nil {
			return sharing[0], digits[n:]
		}
	}
	return nil, ""
}

// CutCountry returns the main region of the country code that starts the digits, and the
// digits after that code. The region is empty if there is no such code.
func CutCountry(digits []byte) (region string, rest []byte) {
	country, after := cutCountry(string(digits[:min(3, len(digits))]))
	if country == nil || country.region == noRegion {
		return "", digits
	}
	return country.region, digits[min(3, len(digits))-len(after):]
}

// isValid looks for the region that a number belongs to, among those that share its country code.
func isValid(code, national string) bool {
	if len(national) < minDigits || len(national) > maxDigits {
		return false
	}
	for _, p := range plans().byCode[code] {
		switch {
		case p.leading == nil && p.has(national):
			return true
		case p.leading != nil && p.leading().MatchString(national):
			return p.has(national)
		}
	}
	return false
}

// renumbered gives today's form of a number that its country has since changed.
// Address books and WhatsApp still hold the old ones.
func renumbered(code, old string) string {
	switch {
	case code == "52" && len(old) > 10:
		// Mexico dropped its prefixes for mobile and long-distance calls.
		switch old[:len(old)-10] {
		case "1", "01", "044", "045":
			return old[len(old)-10:]
		}
	case code == "55" && len(old) == 10 && old[2] >= '6':
		// Brazil put a 9 between the area code and each mobile number.
		return old[:2] + "9" + old[2:]
	}
	return old
}

// IsInternational reports whether the digits are a country code and a number that is valid there.
func IsInternational(digits []byte) bool {
	country, national := cutCountry(string(digits))
	return country != nil && isValid(country.code, national)
}
