// Package idrule says what is part of an id, and gives the many spellings of one id a single one.
// The reader applies its rules to files and events, and the engine to the ids that a request names.
package idrule

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule/phone"
)

// Rules is a series of id rules. It is safe for concurrent use.
type Rules []rule

type rule struct {
	name string
	// apply returns id itself, a part of it, or bytes appended to scratch.
	apply func(id []byte, scratch *[]byte) ([]byte, error)
}

// Known lists the rules that [Parse] reads.
const Known = "lower, nfkc, email, number, strip-prefix:TEXT, ip, phone:REGION"

// Parse reads rules by their names.
func Parse(names []string) (Rules, error) {
	var rules Rules
	for _, name := range names {
		r, err := parseRule(name)
		if err != nil {
			return nil, err
		}
		rules = append(rules, r)
	}
	return rules, nil
}

func parseRule(name string) (rule, error) {
	kind, argument, _ := strings.Cut(name, ":")
	switch {
	case name == "lower":
		return infallible(name, Lower), nil
	case name == "nfkc":
		return infallible(name, NFKC), nil
	case name == "email":
		return rule{name, Email}, nil
	case name == "number":
		return infallible(name, Number), nil
	case name == "ip":
		return infallible(name, IP), nil
	case kind == "strip-prefix" && argument != "":
		prefix := []byte(argument)
		return infallible(name, func(id []byte, _ *[]byte) []byte { return Trim(bytes.TrimPrefix(id, prefix)) }), nil
	case kind == "phone":
		return phoneRule(strings.ToUpper(argument))
	}
	return rule{}, fmt.Errorf("unknown id rule %q: want one of %s", name, Known)
}

func infallible(name string, respell func(id []byte, scratch *[]byte) []byte) rule {
	return rule{name, func(id []byte, scratch *[]byte) ([]byte, error) { return respell(id, scratch), nil }}
}

func phoneRule(code string) (rule, error) {
	region, err := phone.NewRegion(code)
	apply := func(id []byte, scratch *[]byte) ([]byte, error) {
		start := len(*scratch)
		out, valid := region.Append(*scratch, id)
		switch {
		case valid:
			*scratch = out
			return out[start:], nil
		case scientific().Match(id):
			return nil, damaged(id)
		}
		return nil, fmt.Errorf("%.40q is not a valid phone number for %s", id, code)
	}
	return rule{"phone:" + code, apply}, err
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
