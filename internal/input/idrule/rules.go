// Package idrule gives the many spellings of one id a single one.
package idrule

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rules is a series of id rules. It is safe for concurrent use.
type Rules []rule

type rule struct {
	name string
	// apply returns id itself, a part of it, or bytes appended to scratch.
	apply func(id []byte, scratch *[]byte) ([]byte, error)
}

// Parse reads rules: lower, strip-prefix:TEXT, ip and phone:REGION.
func Parse(names []string) (Rules, error) {
	var rules Rules
	for _, name := range names {
		kind, argument, _ := strings.Cut(name, ":")
		switch {
		case name == "lower":
			rules = append(rules, rule{name, lower})
		case name == "ip":
			rules = append(rules, rule{name, func(id []byte, scratch *[]byte) ([]byte, error) { return IP(id, scratch), nil }})
		case kind == "strip-prefix" && argument != "":
			prefix := []byte(argument)
			rules = append(rules, rule{name, func(id []byte, _ *[]byte) ([]byte, error) { return Trim(bytes.TrimPrefix(id, prefix)), nil }})
		case kind == "phone":
			phones, err := newPhoneRule(strings.ToUpper(argument))
			if err != nil {
				return nil, err
			}
			rules = append(rules, rule{"phone:" + phones.region, phones.apply})
		default:
			return nil, fmt.Errorf("unknown id rule %q: want lower, strip-prefix:TEXT, ip or phone:REGION", name)
		}
	}
	return rules, nil
}

// Apply runs the rules on an id, and never changes its bytes. A new spelling is
// appended to scratch. An empty id stays empty.
func (rules Rules) Apply(id []byte, scratch *[]byte) ([]byte, error) {
	for i := 0; i < len(rules) && len(id) > 0; i++ {
		var err error
		if id, err = rules[i].apply(id, scratch); err != nil {
			return nil, err
		}
	}
	return id, nil
}

// Names returns the rules as [Parse] reads them.
func (rules Rules) Names() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.name
	}
	return names
}

// lower keeps bytes that are not UTF-8, where bytes.ToLower would make them all alike.
func lower(id []byte, scratch *[]byte) ([]byte, error) {
	out, start := *scratch, len(*scratch)
	for len(id) > 0 {
		c, size := id[0], 1
		if c-'A' < 26 {
			out = append(out, c|0x20)
		} else if c < utf8.RuneSelf {
			out = append(out, c)
		} else if r, n := utf8.DecodeRune(id); n == 1 {
			out = append(out, c)
		} else {
			out, size = utf8.AppendRune(out, unicode.ToLower(r)), n
		}
		id = id[size:]
	}
	*scratch = out
	return out[start:], nil
}

// Trim removes what is never part of a value: space of any kind around it, and byte-order marks.
func Trim(value []byte) []byte {
	if len(value) == 0 || int8(value[0]) <= ' ' || int8(value[len(value)-1]) <= ' ' {
		value = trimSlowly(value)
	}
	return value
}

func trimSlowly(value []byte) []byte {
	return bytes.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}
