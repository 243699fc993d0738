package redisio

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/render"
)

// namedPerReason is how many keys get a warning of their own for one reason.
const namedPerReason = 3

// skips reports the keys that are left out. It names the first few for each reason, and sums up the others.
type skips struct {
	warn    func(warning string)
	skipped map[string]bool
	reasons map[string]*skipReason // by their text with no particulars
	order   []*skipReason
}

type skipReason struct {
	example       string
	named, others int64
}

// particulars are the quoted texts and the numbers, in which reasons of one kind differ.
var particulars = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(\\.|[^"\\])*"|\d+`) })

// shown returns a key's name as its application knows it.
func shown(name string) string {
	name, _ = rediskey.Name(name)
	return name
}

func (s *skips) skip(name, reason string) {
	if s.skipped == nil {
		s.skipped, s.reasons = map[string]bool{}, map[string]*skipReason{}
	}
	if s.skipped[name] {
		return
	}
	s.skipped[name] = true
	kind := particulars().ReplaceAllString(reason, "")
	r := s.reasons[kind]
	if r == nil {
		r = &skipReason{}
		s.reasons[kind], s.order = r, append(s.order, r)
	}
	if r.named < namedPerReason {
		r.named++
		s.warn(fmt.Sprintf("%.300q: skipped: %s", shown(name), reason))
		return
	}
	r.others++
	r.example = fmt.Sprintf("%.300q: %s", shown(name), reason)
}

// sumUp reports the keys that have been neither named nor summed up yet.
func (s *skips) sumUp() {
	for _, r := range s.order {
		if r.others > 0 {
			s.warn(fmt.Sprintf("skipped %s more like %s", render.Grouped(r.others), r.example))
			r.others = 0
		}
	}
}
