package json

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/input/timestamp"
)

// children yields the members of a valid object, or the elements of a valid
// array, as they are written. An element's key is nil.
func children(container []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for at := skipSpace(container, 1); at < len(container)-1; {
			var key []byte
			if container[0] == '{' {
				end, _ := scanString(container, at)
				key, at = container[at:end], skipSpace(container, skipSpace(container, end)+1)
			}
			end := Skip(container, at)
			if !yield(key, container[at:end]) {
				return
			}
			at = skipSpace(container, skipSpace(container, end)+1)
		}
	}
}

func isContainer(value []byte) bool { return value[0] == '{' || value[0] == '[' }

// appendPaths adds the dotted paths of a valid value's leaves that are not yet
// listed. Of an inner array it takes the first element alone.
func appendPaths(paths []string, prefix string, value []byte) []string {
	const maxPaths = 200
	if !isContainer(value) || prefix != "" && timestamp.IsArray(value) {
		if prefix == "" || len(paths) == maxPaths || slices.Contains(paths, prefix[1:]) {
			return paths
		}
		return append(paths, prefix[1:])
	}
	column := 0
	for key, child := range children(value) {
		switch column++; {
		case key != nil:
			paths = appendPaths(paths, prefix+"."+string(appendUnescaped(nil, key[1:len(key)-1])), child)
		case prefix == "":
			paths = appendPaths(paths, "."+strconv.Itoa(column), child)
		default:
			return appendPaths(paths, prefix+".0", child)
		}
	}
	return paths
}

// canonizer writes equal values alike: with no spaces, sorted keys and the fewest escapes.
type canonizer struct {
	members [][2][]byte // a stack of keys and values, shared by all levels
	text    []byte
}

func (c *canonizer) append(dst, value []byte) []byte {
	if !isContainer(value) {
		return c.appendScalar(dst, value)
	}
	if value[0] == '[' {
		separator := byte('[')
		for _, element := range children(value) {
			dst, separator = c.append(append(dst, separator), element), ','
		}
		if separator == '[' {
			dst = append(dst, '[')
		}
		return append(dst, ']')
	}
	base := len(c.members)
	for key, child := range children(value) {
		if bytes.IndexByte(key, '\\') >= 0 {
			key = c.appendScalar(nil, key)
		}
		c.members = append(c.members, [2][]byte{key, child})
	}
	count := len(c.members) - base
	slices.SortStableFunc(c.members[base:], func(a, b [2][]byte) int { return bytes.Compare(a[0], b[0]) })
	dst = append(dst, value[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		member := c.members[base+i]
		dst = c.append(append(append(dst, member[0]...), ':'), member[1])
	}
	c.members = c.members[:base]
	return append(dst, value[len(value)-1])
}

func (c *canonizer) appendScalar(dst, value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return append(dst, value...)
	}
	c.text = appendUnescaped(c.text[:0], value[1:len(value)-1])
	dst = append(dst, '"')
	for _, b := range c.text {
		if b == '"' || b == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}
