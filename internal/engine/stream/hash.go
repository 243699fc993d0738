package stream

import (
	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
)

// hash returns what stands for an id in the stream's sketches. A sketch that was imported from Redis holds hashes of
// ids as the client library wrapped them, and cannot be unwrapped. So with a serializer, every id is wrapped the same way.
func (s *stream) hash(id []byte) uint64 {
	if s.Settings.Serializer == "" {
		return hll.Hash(id)
	}
	var buffer [128]byte
	return hll.Hash(rediskey.Serializer(s.Settings.Serializer).Wrap(buffer[:0], id))
}

// checkSameHashes fails if an id that is in two approx streams would count twice in their union.
func (s *stream) checkSameHashes(other *stream) error {
	if s.Settings.Serializer == other.Settings.Serializer {
		return nil
	}
	return api.Invalid("the approx streams %.200q and %.200q have different serializers, so their ids cannot be compared", other.Name, s.Name)
}
