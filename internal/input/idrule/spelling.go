package idrule

import (
	"fmt"
	"slices"
	"strings"
)

// Spelling says how a set's ids are written. Only ids of one spelling can be compared.
type Spelling struct {
	Rules []string `json:"rules,omitempty"`
	// PersonsOf names the stream whose links made the ids. Each has its own persons.
	PersonsOf string `json:"persons_of,omitempty"`
}

// Equal reports whether ids of both spellings can be compared.
func (s Spelling) Equal(other Spelling) bool {
	return slices.Equal(s.Rules, other.Rules) && s.PersonsOf == other.PersonsOf
}

func (s Spelling) String() string {
	switch {
	case s.PersonsOf != "":
		return fmt.Sprintf("persons of %q", s.PersonsOf)
	case len(s.Rules) == 0:
		return "no rules"
	}
	return "normalize " + strings.Join(s.Rules, ",")
}
