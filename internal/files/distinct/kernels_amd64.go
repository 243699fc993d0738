package distinct

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func (t *table) probe(k *Keys, indexes []uint16, adds bool) int {
	switch {
	case !hasAVX2:
		return t.probeInGo(k, indexes, adds)
	case t.wide == 0:
		return probeNarrow(t, k, indexes, adds)
	}
	return probeWide(t, k, indexes, adds)
}

func (t *textTable) findRefs(k *Keys, indexes []uint16) {
	if hasAVX2 {
		findRefs(t.table, k, indexes, t.entries.blocks)
	} else {
		t.findRefsInGo(k, indexes)
	}
}

// packRun may stop sooner than its twin.
func packRun(k kind, ids [][]byte, packed []words) (n int) {
	const lower, upper = "0123456789abcdef", "0123456789ABCDEF"
	switch {
	case !hasAVX2:
	case k == kindInt:
		n = packInts(ids, packed)
	case k == kindUUID:
		n = packHexes(ids, packed, 36, lower)
	case k == kindUpperUUID:
		n = packHexes(ids, packed, 36, upper)
	case k == kindHex:
		n = packHexes(ids, packed, 32, lower)
	}
	if n > 0 {
		return n
	}
	return packRunInGo(k, ids, packed)
}

// These need at least one index.

//go:noescape
func probeNarrow(t *table, k *Keys, indexes []uint16, adds bool) int

//go:noescape
func probeWide(t *table, k *Keys, indexes []uint16, adds bool) int

//go:noescape
func findRefs(t *table, k *Keys, indexes []uint16, blocks [][]byte)

//go:noescape
func packInts(ids [][]byte, packed []words) int

//go:noescape
func packHexes(ids [][]byte, packed []words, length int, digits string) int
