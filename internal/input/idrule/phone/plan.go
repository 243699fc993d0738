package phone

import (
	_ "embed"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// plansTable has a line for each plan. Of those that share a country code, the main one is first.
// Its columns are:
//
//	region | code | exit prefix | trunk prefix | its replacement | leading digits | local lengths | general | kinds...
//
// The general form and each kind are lengths:pattern. Lengths are a hexadecimal mask, with bit n for n digits.
//
//go:embed plans.tsv
var plansTable string

// noRegion is the region of codes that belong to no country, such as +800.
const noRegion = "001"

// A plan is the numbers of one region. Its patterns are compiled when they are first used.
type plan struct {
	region, code string

	exitPrefix  func() *regexp.Regexp // dialled before another country's code, as 00 is
	trunkPrefix func() *regexp.Regexp // dialled before a national number, as 0 is; nil if there is none
	trunkBecome string                // what takes its place, if its last group matches
	anyPrefix   func() *regexp.Regexp // either of them, or the country code
	leading     func() *regexp.Regexp // tells the region from others with its code; may be nil

	localLengths uint32 // of numbers that lack their area code
	general      kind   // every number has this form
	kinds        []kind // mobile first, then fixed, toll-free and so on
}

// A kind is one form of national number.
type kind struct {
	lengths uint32
	pattern func() *regexp.Regexp
}

func (k kind) matches(national string) bool {
	return k.lengths>>len(national)&1 != 0 && k.pattern().MatchString(national)
}

type planIndex struct {
	byRegion map[string]*plan
	byCode   map[string][]*plan
}

var plans = sync.OnceValue(func() planIndex {
	index := planIndex{map[string]*plan{}, map[string][]*plan{}}
	for line := range strings.Lines(plansTable) {
		if line[0] == '#' {
			continue
		}
		p := parsePlan(strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		index.byCode[p.code] = append(index.byCode[p.code], p)
		if p.region != noRegion {
			index.byRegion[p.region] = p
		}
	}
	return index
})

func parsePlan(columns []string) *plan {
	code, exit, trunk, leading := columns[1], columns[2], columns[3], columns[5]
	p := &plan{region: columns[0], code: code, trunkBecome: columns[4], localLengths: parseLengths(columns[6]), general: parseKind(columns[7])}
	p.exitPrefix = lazy("^(?:" + exit + ")")
	prefixes := "0|" + code + "|" + exit
	if trunk != "" {
		p.trunkPrefix = lazy("^(?:" + trunk + ")")
		prefixes += "|" + trunk
	}
	p.anyPrefix = lazy("^(?:" + prefixes + ")")
	if leading != "" {
		p.leading = lazy("^(?:" + leading + ")")
	}
	for _, column := range columns[8:] {
		p.kinds = append(p.kinds, parseKind(column))
	}
	return p
}

func parseKind(column string) kind {
	lengths, pattern, _ := strings.Cut(column, ":")
	return kind{parseLengths(lengths), lazy("^(?:" + pattern + ")$")}
}

func parseLengths(mask string) uint32 {
	lengths, _ := strconv.ParseUint(mask, 16, 32) // a test writes the table
	return uint32(lengths)
}

// has reports whether a national number is one of the region's.
func (p *plan) has(national string) bool {
	if !p.general.matches(national) {
		return false
	}
	for _, k := range p.kinds {
		if k.matches(national) {
			return true
		}
	}
	return false
}

func (p *plan) isTooLong(digits int) bool { return digits >= bits.Len32(p.general.lengths) }

// mayHaveLength reports whether so many digits are a whole number or more, and so need none of those before them.
func (p *plan) mayHaveLength(digits int) bool {
	return p.localLengths>>digits&1 == 0 && (p.general.lengths>>digits&1 != 0 || p.isTooLong(digits))
}

// withoutTrunk takes the trunk prefix off, unless that would spoil a number that has the general form.
func (p *plan) withoutTrunk(national string) string {
	if p.trunkPrefix == nil {
		return national
	}
	groups := p.trunkPrefix().FindStringSubmatchIndex(national)
	if groups == nil {
		return national
	}
	bare := national[groups[1]:]
	if p.trunkBecome != "" && groups[len(groups)-2] >= 0 {
		bare = string(p.trunkPrefix().ExpandString(nil, p.trunkBecome, national, groups)) + bare
	}
	general := p.general.pattern()
	if general.MatchString(national) && !general.MatchString(bare) {
		return national
	}
	return bare
}
