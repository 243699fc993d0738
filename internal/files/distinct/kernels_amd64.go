package distinct

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func (t *table) probe(k *Keys, indexes []uint16, adds bool) int {
	// The kernels do not count what is free, so they get only as many keys as could all be new.
	if !hasAVX2 || adds && t.free < min(len(indexes), lookahead) {
		return t.probeInGo(k, indexes, adds)
	}
	if adds {
		indexes = indexes[:min(len(indexes), t.free)]
	}
	var retries int
	if t.wide == 0 {
		retries = probeNarrow(t, k, indexes, adds)
	} else {
		retries = probeWide(t, k, indexes, adds)
	}
	for _, j := range k.retries[:retries] {
		k.slots[j] = t.probeOne(k, indexes[j], adds)
	}
	return len(indexes)
}

func (t *textTable) findRefs(k *Keys, indexes []uint16) {
	if !hasAVX2 {
		t.findRefsInGo(k, indexes)
		return
	}
	for _, j := range k.retries[:findRefs(t.table, k, indexes, t.entries.blocks)] {
		k.slots[j] = t.findRef(k, indexes[j])
	}
}

func (t *textTable) confirmRefs(k *Keys, indexes []uint16) int {
	if hasAVX2 {
		return confirmRefs(t.table, k, indexes, t.entries.blocks)
	}
	return t.confirmRefsInGo(k, indexes)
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
func findRefs(t *table, k *Keys, indexes []uint16, blocks [][]byte) int

//go:noescape
func confirmRefs(t *table, k *Keys, indexes []uint16, blocks [][]byte) int

//go:noescape
func packInts(ids [][]byte, packed []words) int

//go:noescape
func packHexes(ids [][]byte, packed []words, length int, digits string) int
