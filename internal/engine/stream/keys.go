package stream

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// A stream's keys. The first four families have a group for each grain and dimension, with those two bytes at
// its end. Their names start with a period, as 8 bytes that sort by time, so what has expired is one range of each.
const (
	countKeys    = catalog.ByName + "c"  // period | bucket; see counts.go
	approxKeys   = catalog.ByLabel + "s" // period | id | label; see union.go
	exactKeys    = catalog.ByChunk + "s" // period | id | label | chunk; see package idset
	admittedKeys = catalog.ByName + "a"  // day | 'n' or 'v'; see admit.go

	receiptKeys = catalog.ByName + "r" // UTC day | the hash of an idempotency key
	fileKeys    = catalog.ByName + "f" // the hash of a file's first record; see marks.go
	topicKeys   = catalog.ByName + "k" // topic | partition | the topic's id; see topic.go
	linkKeys    = catalog.ByName + "l" // 'u' or 'd' | id; see link.go
)

func (s *stream) cellGroup(family catalog.Family, grain, dim int) string {
	return s.Incarnation + string(family) + string([]byte{byte(grain), byte(dim)})
}

// setKeys returns the family of the stream's sets of ids.
func (s *stream) setKeys() catalog.Family {
	if s.isExact() {
		return exactKeys
	}
	return approxKeys
}

// cellGroups returns the groups that have a dimension's cells of a grain, with that of the counts first.
func (s *stream) cellGroups(grain, dim int) []string {
	groups := []string{s.cellGroup(countKeys, grain, dim), s.cellGroup(s.setKeys(), grain, dim)}
	if grain == days && dim > 0 {
		groups = append(groups, s.cellGroup(admittedKeys, days, dim))
	}
	return groups
}

// groupsOf returns all the groups of a stream. It asks little of the settings, so that damaged ones can be deleted.
func groupsOf(r *record) []string {
	s := &stream{record: r, Settings: r.State.Settings.API()}
	groups := catalog.GroupsOf[state](receiptKeys, fileKeys, topicKeys, linkKeys)(r)
	for dim := range 1 + len(s.Settings.By) {
		for grain := range grainCount {
			groups = append(groups, s.cellGroups(grain, dim)...)
		}
	}
	return groups
}

const periodBytes = 8

func appendPeriod(dst []byte, start int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(start)^1<<63)
}

func periodName(start int64) string { return string(appendPeriod(nil, start)) }

func periodOf(name []byte) int64 { return int64(binary.BigEndian.Uint64(name) ^ 1<<63) }

// A label names a cell within its period. It is 'v' and a dimension's value, which for the total is empty. Or it
// is otherLabel, for the values past max_values.
const otherLabel = "o"

func labelOf[T string | []byte](value T) string { return "v" + string(value) }

// setName has the label's length in it, so that no name starts another.
func setName(start int64, id int, label string) string {
	var buffer [96]byte
	return string(store.AppendText(append(appendPeriod(buffer[:0], start), byte(id)), label))
}

// Referrers are the keys that hold ordinals.
func Referrers() idset.Referrers { return idset.Referrers{exactKeys: idset.References.AddChunkKey} }
