package parquet

import (
	"bytes"
	"fmt"
	"slices"
)

// physicalType is how a column's values are stored.
type physicalType uint8

const (
	typeBool physicalType = iota
	typeInt32
	typeInt64
	typeInt96
	typeFloat
	typeDouble
	typeBytes
	typeFixedBytes
	typeGroup // not a column
)

// kind is what a node's values mean.
type kind uint8

const (
	kindPlain kind = iota // what the physical type says; for a group, a struct
	kindText
	kindUnsigned
	kindDecimal
	kindDate
	kindTime
	kindTimestamp
	kindUUID
	kindFloat16
	kindInterval
	kindList
	kindMap
)

// How often a node occurs in its parent.
const (
	required = iota
	optional
	repeated
)

const (
	maxDepth        = 100 // as for JSON
	maxDecimalScale = 1000
)

// node is a part of the schema's tree. Its leaves are the file's columns.
//
// A column has a slot for each value, each null and each empty list. Two small numbers place a
// slot in the tree. Its definition level counts the optional or repeated nodes above it that are
// present, so it has a value only at maxDef. Its repetition level is 0 at the start of a row, and
// otherwise the maxRep of the list that it continues.
type node struct {
	name, path string
	raw        []byte // its SchemaElement, to be written again as it is
	repetition int64
	childCount int64
	children   []*node

	physical physicalType
	width    int // of a value in bytes; 0 where it varies
	kind     kind
	scale    int  // digits after the point, of a decimal or of seconds
	isUTC    bool // a timestamp is an instant, and not what a clock showed

	maxDef, maxRep uint8
	first, end     int // the columns below it
}

// isFlat reports whether the node is a column with one slot for each row.
func (n *node) isFlat() bool { return n.physical != typeGroup && n.maxRep == 0 }

func (n *node) isStruct() bool {
	return n.physical == typeGroup && n.maxRep == 0 && n.kind != kindList && n.kind != kindMap
}

func parseNode(t *thriftReader) *node {
	n := &node{physical: typeGroup}
	start := t.data
	converted := int64(-1)
	for field := range t.fields() {
		switch field {
		case 1:
			n.physical = physicalType(min(t.size(), int64(typeGroup)))
		case 2:
			n.width = int(t.int())
		case 3:
			n.repetition = t.size()
		case 4:
			n.name = string(t.binary())
		case 5:
			n.childCount = t.size()
		case 6:
			converted = t.int()
		case 7:
			n.scale = int(t.int())
		case 10:
			n.parseLogicalType(t)
		}
	}
	if n.kind == kindPlain {
		n.setConvertedType(converted)
	}
	if n.childCount > 0 {
		n.physical = typeGroup
	}
	n.raw = bytes.Clone(start[:len(start)-len(t.data)])
	return n
}

func (n *node) parseLogicalType(t *thriftReader) {
	for logical := range t.fields() {
		switch logical {
		case 1, 4, 12: // string, enum, JSON
			n.kind = kindText
		case 2:
			n.kind = kindMap
		case 3:
			n.kind = kindList
		case 5:
			n.kind = kindDecimal
			for field := range t.fields() {
				if field == 1 {
					n.scale = int(t.int())
				}
			}
		case 6:
			n.kind = kindDate
		case 7:
			n.kind = kindTime
			n.parseTimeType(t)
		case 8:
			n.kind = kindTimestamp
			n.parseTimeType(t)
		case 10:
			for field := range t.fields() {
				if field == 2 && !t.bool() {
					n.kind = kindUnsigned
				}
			}
		case 14:
			n.kind = kindUUID
		case 15:
			n.kind = kindFloat16
		}
	}
}

func (n *node) parseTimeType(t *thriftReader) {
	for field := range t.fields() {
		switch field {
		case 1:
			n.isUTC = t.bool()
		case 2:
			for unit := range t.fields() { // milli, micro or nano
				n.scale = 3 * unit
			}
		}
	}
}

// setConvertedType reads the annotation that came before logical types.
func (n *node) setConvertedType(converted int64) {
	switch converted {
	case 0, 4, 19:
		n.kind = kindText
	case 1, 2:
		n.kind = kindMap
	case 3:
		n.kind = kindList
	case 5:
		n.kind = kindDecimal
	case 6:
		n.kind = kindDate
	case 7, 8:
		n.kind, n.scale = kindTime, 3*int(converted-6)
	case 9, 10:
		n.kind, n.scale, n.isUTC = kindTimestamp, 3*int(converted-8), true
	case 11, 12, 13, 14:
		n.kind = kindUnsigned
	case 21:
		n.kind = kindInterval
	}
}

// settleColumn sets the width, and reports whether the physical type can hold the kind.
func (n *node) settleColumn(isJava bool) bool {
	if n.physical != typeFixedBytes {
		n.width = [...]int{typeBool: 1, typeInt32: 4, typeInt64: 8, typeInt96: 12, typeFloat: 4, typeDouble: 8, typeBytes: 0}[n.physical]
	} else if n.width <= 0 || n.width > maxRowBytes {
		return false
	}
	if n.physical == typeInt96 {
		// The type does not say. Spark and Hive, which write through the Java library, store instants.
		n.kind, n.scale, n.isUTC = kindTimestamp, 9, isJava
		return true
	}
	isInt := n.physical == typeInt32 || n.physical == typeInt64
	isBytes := n.physical == typeBytes || n.physical == typeFixedBytes
	switch n.kind {
	case kindText:
		return isBytes
	case kindUnsigned, kindDate:
		return isInt
	case kindDecimal:
		return (isInt || isBytes) && n.scale >= 0 && n.scale <= maxDecimalScale
	case kindTime, kindTimestamp:
		return isInt && (n.scale == 3 || n.scale == 6 || n.scale == 9)
	case kindUUID:
		return isBytes && n.width == 16
	case kindFloat16:
		return isBytes && n.width == 2
	case kindInterval:
		return isBytes && n.width == 12
	}
	return n.kind == kindPlain
}

// Schema is the names and types of a file's columns.
type Schema struct {
	nodes     []*node // depth first, from the root
	columns   []*node
	fields    []*node // the columns of the rows as CSV: structs are opened, lists and maps are not
	keyValues []byte  // the footer's, where Arrow and pandas keep their own types
}

func newSchema(nodes []*node, isJava bool) (*Schema, error) {
	if len(nodes) == 0 {
		return nil, damaged("it has no schema")
	}
	s := &Schema{nodes: nodes}
	root := nodes[0]
	root.physical, root.kind = typeGroup, kindPlain
	rest, err := s.adopt(root, nodes[1:], 0, isJava)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, damaged("its schema has columns that belong nowhere")
	}
	s.listFields(root)
	return s, nil
}

// adopt takes a group's descendants from the start of nodes, and returns the rest.
func (s *Schema) adopt(parent *node, nodes []*node, depth int, isJava bool) (rest []*node, err error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("the Parquet file's columns are nested more than %d deep", maxDepth)
	}
	parent.first = len(s.columns)
	for range parent.childCount {
		if len(nodes) == 0 {
			return nil, damaged("its schema ends early")
		}
		n := nodes[0]
		nodes = nodes[1:]
		parent.children = append(parent.children, n)
		n.path, n.maxDef, n.maxRep = n.name, parent.maxDef, parent.maxRep
		if depth > 0 {
			n.path = fmt.Sprintf("%.1000s.%s", parent.path, n.name)
		}
		if n.repetition != required {
			n.maxDef++
		}
		if n.repetition == repeated {
			n.maxRep++
		}
		switch {
		case n.repetition > repeated, n.childCount == 0 && (n.physical == typeGroup || !n.settleColumn(isJava)):
			return nil, damaged("the column %.100q has an impossible type", n.path)
		case n.childCount == 0:
			n.first, n.end = len(s.columns), len(s.columns)+1
			s.columns = append(s.columns, n)
		default:
			if nodes, err = s.adopt(n, nodes, depth+1, isJava); err != nil {
				return nil, err
			}
		}
	}
	parent.end = len(s.columns)
	return nodes, nil
}

func (s *Schema) listFields(n *node) {
	if !n.isStruct() {
		s.fields = append(s.fields, n)
		return
	}
	for _, child := range n.children {
		s.listFields(child)
	}
}

// Fields lists the columns by their dotted paths. A list or a map is one field.
func (s *Schema) Fields() []string { return paths(s.fields) }

func paths(nodes []*node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.path
	}
	return names
}

// HasTypesOf reports whether the rows of one schema can be written under the other.
func (s *Schema) HasTypesOf(other *Schema) bool {
	return slices.EqualFunc(s.nodes[1:], other.nodes[1:], func(a, b *node) bool {
		return a.path == b.path && a.repetition == b.repetition && a.childCount == b.childCount && a.physical == b.physical &&
			a.width == b.width && a.kind == b.kind && a.scale == b.scale && a.isUTC == b.isUTC
	})
}
