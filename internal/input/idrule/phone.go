package idrule

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

// phoneRule writes phone numbers as E.164.
type phoneRule struct {
	region string // of numbers that have no country code
	plain  plainNumbers
}

func newPhoneRule(region string) (*phoneRule, error) {
	if !phonenumbers.GetSupportedRegions()[region] {
		return nil, fmt.Errorf("unknown region %q: want two letters, as in phone:US or phone:CN", region)
	}
	plain, err := newPlainNumbers(region)
	return &phoneRule{region, plain}, err
}

func (p *phoneRule) apply(id []byte, scratch *[]byte) ([]byte, error) {
	start := len(*scratch)
	if out, ok := p.plain.appendE164(*scratch, id); ok {
		*scratch = out
		return out[start:], nil
	}
	e164, err := p.parse(id)
	if err != nil {
		return nil, err
	}
	*scratch = append(*scratch, e164...)
	return (*scratch)[start:], nil
}

// floatTail is what a column of floats adds to a whole number.
var floatTail = regexp.MustCompile(`^(\+?\d{7,})\.0+$`)

// extension may follow a number. Any other letter would be read as a key of the keypad.
var extension = regexp.MustCompile(`(?i)^tel:|(x|ext\.?|extension)\s*\d+$`)

func (p *phoneRule) parse(id []byte) (string, error) {
	if scientific.Match(id) {
		return "", damaged(id)
	}
	text := floatTail.ReplaceAllString(string(id), "$1")
	if !strings.ContainsFunc(extension.ReplaceAllString(text, ""), unicode.IsLetter) && !bytes.ContainsRune(id, ';') {
		if number, err := phonenumbers.Parse(text, p.region); err == nil && phonenumbers.IsValidNumber(number) {
			return phonenumbers.Format(number, phonenumbers.E164), nil
		}
	}
	return "", fmt.Errorf("%.40q is not a valid phone number for %s", id, p.region)
}

// plainNumbers is the fast path, for a region's own ordinary numbers. It asks
// the library's own patterns, but skips its search for prefixes and extensions.
type plainNumbers struct {
	countryCode []byte // with its plus sign
	valid       *regexp.Regexp
	prefixed    *regexp.Regexp // starts like a trunk or international prefix
}

func newPlainNumbers(region string) (plainNumbers, error) {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		return plainNumbers{}, fmt.Errorf("load the phone number rules: %w", err)
	}
	for _, rules := range collection.GetMetadata() {
		if rules.GetId() != region {
			continue
		}
		code := strconv.Itoa(int(rules.GetCountryCode()))
		prefixes := "0|" + code + "|" + rules.GetInternationalPrefix()
		if trunk := rules.GetNationalPrefixForParsing(); trunk != "" {
			prefixes += "|" + trunk
		}
		var plain plainNumbers
		plain.countryCode = []byte("+" + code)
		if plain.prefixed, err = regexp.Compile("^(?:" + prefixes + ")"); err != nil {
			return plainNumbers{}, err
		}
		plain.valid, err = regexp.Compile("^(?:" + rules.GetMobile().GetNationalNumberPattern() + ")$")
		return plain, err
	}
	return plainNumbers{}, fmt.Errorf("no phone number rules for %s", region)
}

func (p plainNumbers) appendE164(dst, id []byte) (_ []byte, ok bool) {
	dst = append(dst, p.countryCode...)
	start := len(dst)
	for _, c := range bytes.TrimPrefix(id, p.countryCode) {
		switch {
		case c-'0' <= 9:
			dst = append(dst, c)
		case c != ' ' && c != '-' && c != '(' && c != ')':
			return nil, false
		}
	}
	national := dst[start:]
	return dst, len(national) > 0 && p.valid.Match(national) && !p.prefixed.Match(national)
}
