package redisio

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/period"
)

// A survey guesses patterns from names in two steps. First each name is cut into parts, and the parts that are plainly a
// date, a number or a page become placeholders. Then names of one type that differ in just one word are taken together.

// The parts that stand for values. Any other part is a piece of a pattern already.
const anyValue, anyPage, anyYear = "{value}", "{page}", "{year}"

// nameGroup is the keys whose names have the same parts.
type nameGroup struct {
	parts     []string
	separator string
	per       period.Grain
	keys      []*sourceKey
}

func (g *nameGroup) id() string { return fmt.Sprintf("%q", append(slices.Clip(g.parts), g.separator)) }

// timeInName finds a date with any hour, or else a month, that no other digit touches.
var timeInName = sync.OnceValue(func() *regexp.Regexp {
	const year, month, day, hour = `20[0-4]\d`, `(?:1[0-2]|0?[1-9])`, `(?:[12]\d|3[01]|0?[1-9])`, `(?:[01]\d|2[0-3])`
	const date = year + `[-/_.:]` + month + `[-/_.:]` + day + `|` + year + `(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])`
	return regexp.MustCompile(`(?s)^(|.*\D)(` + date + `)(?:([-:_T ]?)(` + hour + `))?(\D.*|)$|^(|.*\D)(` + year + `(?:-` + month + `|0[1-9]|1[0-2]))(\D.*|)$`)
})

// cutName returns the group of a name, with no keys in it.
func cutName(name string) *nameGroup {
	g := &nameGroup{separator: ":"}
	before, placeholder, after := name, "", ""
	switch found := timeInName().FindStringSubmatch(name); {
	case found == nil, strings.HasSuffix(found[1]+found[6], "/"): // such a date is within a page's address
	case found[4] != "":
		g.per, before, placeholder, after = period.Hour, found[1], "{date}"+found[3]+"{hour}", found[5]
	case found[2] != "":
		g.per, before, placeholder, after = period.Day, found[1], "{date}", found[5]
	default:
		g.per, before, placeholder, after = period.Month, found[6], "{month}", found[8]
	}
	other := strings.IndexAny(before+after, "_|.-")
	if !strings.Contains(before+after, ":") && other >= 0 {
		g.separator = (before + after)[other : other+1]
	}
	g.parts = g.cutParts(before)
	if placeholder != "" {
		rest := g.cutParts(after)
		g.parts[len(g.parts)-1] += placeholder + rest[0]
		g.parts = append(g.parts, rest[1:]...)
	}
	return g
}

func (g *nameGroup) cutParts(text string) (parts []string) {
	const longestWord = 20
	words := strings.Split(text, g.separator)
	for i, word := range words {
		inner, isTag := strings.CutPrefix(word, "{")
		inner, isClosed := strings.CutSuffix(inner, "}")
		switch {
		case isTag && isClosed && i > 0:
			parts = append(parts, "{"+anyValue+"}") // a Cluster's tag
		case i > 0 && (strings.Contains(word, "/") || word == "http" || word == "https"):
			// An address may hold the separator, so it takes all the rest.
			parts = append(parts, anyPage)
			if words[len(words)-1] == "" {
				parts = append(parts, "")
			}
			return parts
		case isYear(word) && strings.HasPrefix(word, "20") && i == len(words)-1 && g.per == "":
			parts = append(parts, anyYear)
		case word != "" && strings.Trim(word, "0123456789") == "", len(inner) > longestWord, strings.Contains(word, "@"), rediskey.IsBinary([]byte(word)):
			parts = append(parts, anyValue)
		default:
			parts = append(parts, rediskey.Escape(word))
		}
	}
	return parts
}

// groupByName returns the groups of some keys, in no set order.
func groupByName(keys []*sourceKey) []*nameGroup {
	groups, longest := map[string]*nameGroup{}, 0
	for _, key := range keys {
		g := cutName(shown(key.name))
		g.keys, longest = []*sourceKey{key}, max(longest, len(g.parts))
		addGroup(groups, g)
	}
	// A number that is like a year is just a number where others stand in its place.
	for _, g := range sortedGroups(groups) {
		if g.year() >= 0 && groups[g.with(g.year(), anyValue).id()] != nil {
			delete(groups, g.id())
			addGroup(groups, g.with(g.year(), anyValue))
		}
	}
	for at := longest - 1; at >= 0; at-- {
		mergeAt(groups, at)
	}
	return sortedGroups(groups)
}

func sortedGroups(groups map[string]*nameGroup) (sorted []*nameGroup) {
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		sorted = append(sorted, groups[id])
	}
	return sorted
}

func addGroup(groups map[string]*nameGroup, g *nameGroup) {
	known := groups[g.id()]
	if known == nil {
		groups[g.id()] = g
	} else {
		known.keys = append(known.keys, g.keys...)
	}
}

func (g *nameGroup) with(at int, part string) *nameGroup {
	other := *g
	other.parts = slices.Clone(g.parts)
	other.parts[at] = part
	return &other
}

// mergeAt unites the groups of one type that differ only in one part. A first part mostly names what is counted, so it takes many.
func mergeAt(groups map[string]*nameGroup, at int) {
	least := 2
	if at == 0 {
		least = 20
	}
	alike := map[string][]*nameGroup{}
	for _, g := range sortedGroups(groups) {
		if at < len(g.parts) && (g.parts[at] == anyValue || g.parts[at] == anyPage || !strings.Contains(g.parts[at], "{")) {
			id := g.keys[0].kind + g.with(at, anyValue).id()
			alike[id] = append(alike[id], g)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(alike)) {
		if len(alike[id]) < least {
			continue
		}
		part := anyValue
		if slices.ContainsFunc(alike[id], func(g *nameGroup) bool { return g.parts[at] == anyPage }) {
			part = anyPage
		}
		for _, g := range alike[id] {
			delete(groups, g.id())
		}
		for _, g := range alike[id] {
			addGroup(groups, g.with(at, part))
		}
	}
}

func (g *nameGroup) year() int { return slices.Index(g.parts, anyYear) }

func (g *nameGroup) hasFields() bool {
	return strings.Contains(strings.Join(g.parts, ""), anyValue)
}

// pattern gives each field a name of its own. The last field of check-ins is the user.
func (g *nameGroup) pattern(isCheckIns bool) string {
	pattern := strings.Join(g.parts, g.separator)
	last := strings.LastIndex(pattern, anyValue)
	if isCheckIns {
		pattern = pattern[:last] + "{user}" + pattern[last+len(anyValue):]
	}
	for _, field := range []string{anyValue, anyPage} {
		pieces := strings.Split(pattern, field)
		pattern = pieces[0]
		for i, piece := range pieces[1:] {
			name := field
			if i > 0 {
				name = strings.TrimSuffix(field, "}") + strconv.Itoa(i+1) + "}"
			}
			pattern += name + piece
		}
	}
	return pattern
}

var placeholderOrWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\w+\}|[A-Za-z0-9]+`) })

// words returns the group's own words, with dashes between.
func (g *nameGroup) words() string {
	words := placeholderOrWord().FindAllString(strings.Join(g.parts, " "), -1)
	words = slices.DeleteFunc(words, func(word string) bool { return word[0] == '{' })
	if len(words) == 0 {
		return "site"
	}
	return strings.ToLower(strings.Join(words[:min(len(words), 3)], "-"))
}
