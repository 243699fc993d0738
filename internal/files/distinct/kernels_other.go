//go:build !amd64

package distinct

func (t *table) probe(k *Keys, indexes []uint16, adds bool) int { return t.probeInGo(k, indexes, adds) }
func (t *textTable) findRefs(k *Keys, indexes []uint16)         { t.findRefsInGo(k, indexes) }
func (t *textTable) confirmRefs(k *Keys, indexes []uint16) int  { return t.confirmRefsInGo(k, indexes) }
func packRun(k kind, ids [][]byte, packed []words) int          { return packRunInGo(k, ids, packed) }
