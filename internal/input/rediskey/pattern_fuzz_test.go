package rediskey

import (
	"slices"
	"testing"
)

// A key that is read and then named again means the same cell.
func FuzzPattern(f *testing.F) {
	f.Add("uv:{page}:{date}", "uv:/a:b:20260701")
	f.Add(`\*{{ad}}{date}T{hour}`, "*{7}2026-07-01T23")
	f.Fuzz(func(t *testing.T, text, key string) {
		p, err := ParsePattern(text)
		if err != nil {
			return
		}
		label, values, err := p.Match(key)
		if err != nil || p.has(anything) {
			return
		}
		if named, err := p.Key(label, values, true); err == nil {
			again, againValues, _ := p.match(named)
			if again != label || !slices.EqualFunc(values, againValues, slices.Equal) {
				t.Errorf("%q is %s %q, but %q is %s %q", key, label, values, named, again, againValues)
			}
		}
	})
}
