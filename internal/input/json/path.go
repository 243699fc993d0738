package json

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/input/scan"
)

// pathNode is a node of the tree of wanted fields.
type pathNode struct {
	key      string
	literal  scan.Literal // the key, for comparing by words
	index    int          // as an element of an array, or -1
	children []*pathNode
	slots    []int // where the value here goes

	// These are set in the root, for the whole tree.
	filter     *keyFilter
	hasIndexes bool // some field is an element of an array
}

// A keyFilter rules most keys out at a glance. It has a word for each length,
// modulo 64, with a bit for each first byte, modulo 32, which makes letter case the same.
type keyFilter [64]uint32

var anyKey = func() (f keyFilter) {
	for i := range f {
		f[i] = ^uint32(0)
	}
	return f
}()

func (f *keyFilter) mayHave(length int, first byte) bool { return f[length&63]>>(first&31)&1 != 0 }

// summarize tells the root of the keys below a node.
func (p *pathNode) summarize(node *pathNode) {
	for _, child := range node.children {
		if child.key == "" || child.key[0] >= utf8.RuneSelf {
			p.filter[len(child.key)%64] = ^uint32(0)
		} else {
			p.filter[len(child.key)%64] |= 1 << (child.key[0] % 32)
		}
		p.hasIndexes = p.hasIndexes || child.index >= 0
		p.summarize(child)
	}
}

// add takes each dot both as a step down and as part of a key. Numbers count an
// array's elements from first: 1 for a record's own, as for columns, and 0 below.
func (p *pathNode) add(path string, slot, first int) {
	const maxDots = 8 // the readings of a path double with each dot
	for end := 0; end <= len(path); end++ {
		if end < len(path) && path[end] != '.' {
			continue
		}
		key := path[:end]
		at := slices.IndexFunc(p.children, func(child *pathNode) bool { return child.key == key })
		if at < 0 {
			index, err := strconv.Atoi(key)
			if err != nil {
				index = -1
			}
			at, p.children = len(p.children), append(p.children, &pathNode{key: key, literal: scan.NewLiteral([]byte(key)), index: index - first})
		}
		if end == len(path) {
			p.children[at].slots = append(p.children[at].slots, slot)
			return
		}
		p.children[at].add(path[end+1:], slot, 0)
		if strings.Count(path, ".") > maxDots {
			return
		}
	}
}

func (p *pathNode) member(key []byte) (found *pathNode, exact bool) {
	for _, child := range p.children {
		// The first bytes rule most keys out without a call.
		if len(child.key) != len(key) || len(key) == 0 || key[0] < utf8.RuneSelf && key[0]|0x20 != child.key[0]|0x20 {
			continue
		}
		if child.literal.Starts(key) {
			return child, true
		}
		if bytes.EqualFold(key, []byte(child.key)) {
			found = child
		}
	}
	return found, false
}

func (p *pathNode) element(index int) *pathNode {
	for _, child := range p.children {
		if child.index == index {
			return child
		}
	}
	return nil
}
