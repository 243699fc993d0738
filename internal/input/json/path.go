package json

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// pathNode is a node of the tree of wanted fields.
type pathNode struct {
	key      string
	index    int // as an element of an array, or -1
	children []*pathNode
	slots    []int // where the value here goes

	// These rule most keys out at a glance. They have a bit for each child's length,
	// modulo 64, and for its first byte, modulo 32, which makes letter case the same.
	keyLengths uint64
	keyStarts  uint32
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
			at, p.children = len(p.children), append(p.children, &pathNode{key: key, index: index - first})
			p.keyLengths |= 1 << (len(key) % 64)
			if key == "" || key[0] >= utf8.RuneSelf {
				p.keyStarts = ^uint32(0)
			} else {
				p.keyStarts |= 1 << (key[0] % 32)
			}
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
		if child.key == string(key) {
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
