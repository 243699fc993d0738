package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/uniques-dev/uniques/api"
)

// Tag is the first byte of what is stored: a type in the high five bits, and its version in the low three.
type Tag byte

// The tags. Each is drawn beside the code that writes it.
const (
	TagStream Tag = (iota+1)<<3 | 1 // only in format 1
	TagCounts
	TagAdmitted
	TagHashes
	TagRegisters
	TagReply
	TagFileMarks
	TagPerson
	TagOffsets
	TagRoaring
	TagCounter
	TagOrdinal
	TagIDs
	TagSettings
	TagItems
	TagProfile
	TagQueue
	TagClaim
	TagPosition
	TagImported
	TagHead
	TagOrdinals
	TagGaps
	TagSends
	TagKeyspace
	TagsEnd // no tag, but what follows the last
)

// A value is one or more frames. Where there are several, the first is called the base, and those that
// were appended to it are called deltas. A frame is:
//
//	tag (1) | length (uvarint) | payload | CRC-32C of all that (4)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum is the CRC that frames have.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// AppendFrame appends a frame.
func AppendFrame(dst []byte, tag Tag, payload []byte) []byte {
	start := len(dst)
	dst = append(binary.AppendUvarint(append(dst, byte(tag)), uint64(len(payload))), payload...)
	return binary.LittleEndian.AppendUint32(dst, Checksum(dst[start:]))
}

// ErrPayload is for a visitor to return when a frame is of the wrong type or shape.
var ErrPayload = errors.New("a part of it is not of the expected type or shape")

// frameBytes returns the lengths of the first frame's header and whole, or zeros if it is cut off.
func frameBytes(value []byte) (header, whole int) {
	length, n := binary.Uvarint(value[min(1, len(value)):])
	if n <= 0 || length > uint64(len(value)) || 1+n+int(length)+4 > len(value) {
		return 0, 0
	}
	return 1 + n, 1 + n + int(length) + 4
}

// EachFrame validates and visits a value's frames. Any error is reported as damage to the key.
func EachFrame(key Key, value []byte, visit func(tag Tag, payload []byte) error) error {
	for len(value) > 0 {
		header, whole := frameBytes(value)
		if whole == 0 || Checksum(value[:whole-4]) != binary.LittleEndian.Uint32(value[whole-4:]) {
			return Damaged(key, errors.New("its checksum is wrong"))
		}
		if err := visit(Tag(value[0]), value[header:whole-4]); err != nil {
			return Damaged(key, err)
		}
		value = value[whole:]
	}
	return nil
}

// Payload returns the payload of a value that is a single frame.
func Payload(key Key, value []byte, want Tag) (payload []byte, err error) {
	frames := 0
	err = EachFrame(key, value, func(tag Tag, p []byte) error {
		payload, frames = p, frames+1
		if tag != want || frames > 1 {
			return fmt.Errorf("it has the tag %#x, want one %#x", tag, want)
		}
		return nil
	})
	return payload, err
}

// Damaged returns the error for a value that does not validate.
func Damaged(key Key, cause error) error {
	return api.Errorf(api.ErrDamaged, "the stored value of %s is damaged: %v", key, cause)
}
