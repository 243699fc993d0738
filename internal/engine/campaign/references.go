package campaign

import (
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// Referrers are the keys that hold ordinals.
func Referrers() idset.Referrers {
	return idset.Referrers{
		claimedKeys: idset.References.AddChunkKey,
		claimIDsKeys: func(into idset.References, key store.Key, value []byte) error {
			ordinals, err := decodeOrdinals(key, value)
			into.Add(ordinals...)
			return err
		},
		allowedKeys: func(into idset.References, key store.Key, _ []byte) error { return into.AddOrdinalKey(key) },
		sendsKeys:   addBulkSends,
	}
}

func addBulkSends(into idset.References, key store.Key, value []byte) error {
	chunk, _, source, err := splitKey(key)
	switch {
	case err != nil || !idset.InDictionary(chunk):
		return err
	case source == byClaim:
		return eachClaimSet(key, value, func(set sendSet, _ []byte) error { return into.AddStored(key, chunk, set.members) })
	case source == byTimedUpload:
		numbers, err := readNumbers(key, value)
		for _, number := range numbers {
			into.Add(chunk<<idset.ChunkBits | number>>secondBits)
		}
		return err
	}
	return into.AddStored(key, chunk, value)
}
