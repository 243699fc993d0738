package memory

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// MinCap is the smallest cap that the process can keep to.
	MinCap = 64_000_000

	// programBytes covers the program's own pages, the runtime, phone number rules
	// and spill buffers. threadBytes covers a worker's chunk and batch.
	programBytes = 40 << 20
	threadBytes  = 3 << 20
	codeBytes    = 36 << 20 // the part of programBytes that is outside the heap

	codecShare = 16 // decompressors get one part in so many

	// Long records get one part in recordShare. On its way one is in the reader's buffer, what is
	// left over from that, a rewritten value, the set, a sorter and a spill buffer, and leaves garbage.
	recordShare  = 8
	recordCopies = 8

	assumedSystemBytes = 4 << 30
)

// DefaultCap returns half of what the machine or its cgroup has.
func DefaultCap() int64 { return max(MinCap, systemBytes()/2) }

// Plan is a cap on the process, shared out.
type Plan struct {
	Threads     int
	TableBytes  int64 // for sets, groups and sort buffers
	CodecBytes  int64 // for the window of a decompressor
	RecordBytes int   // the length of the long records that may be read at once
	// HeapBytes is where Go's collector must work harder. A merge of sorted runs has half of the tables' share on the heap.
	HeapBytes int64
}

// NewPlan shares out a cap of at least MinCap. It lowers the number of threads
// where their buffers would crowd out the tables.
func NewPlan(capBytes int64, threads int) Plan {
	free := capBytes - programBytes
	threads = max(1, min(threads, int(free/4/threadBytes)))
	// 8 MiB is the largest window of zstd's ordinary levels.
	codec := max(8<<20, free/codecShare)
	records := min(free/recordShare, recordCopies*int64(threads)*MaxRecordBytes)
	tables := free - codec - records - int64(threads)*threadBytes
	return Plan{
		Threads: threads, CodecBytes: codec, RecordBytes: int(min(records/recordCopies+OwnRecordBytes, math.MaxInt32)),
		TableBytes: tables, HeapBytes: capBytes - codeBytes - tables/2,
	}
}

const (
	// MaxRecordBytes is the limit on the length of one record.
	MaxRecordBytes = 16 << 20
	// OwnRecordBytes is the longest record that a worker's own memory has room for.
	OwnRecordBytes = 512 << 10
)

// CapForRecords returns the least cap under which a record may be so long.
func CapForRecords(bytes int64) int64 {
	return max(MinCap, programBytes+recordShare*recordCopies*(bytes-OwnRecordBytes))
}

// sparePageBytes lets one large page of a Parquet file take the room of the workers' chunks, which that format does not use.
const sparePageBytes = 8 << 20

// PageBytes returns the memory for the pages of a Parquet file, under a plan with so many CodecBytes.
func PageBytes(codecBytes int64) int64 { return codecBytes + sparePageBytes }

// CapForPages returns the least cap under which PageBytes is as much as asked for.
func CapForPages(pageBytes int64) int64 {
	return max(MinCap, programBytes+codecShare*(pageBytes-sparePageBytes))
}

// ParseCap reads a size such as 256MB, 1.5GiB or 512M. MB is 10^6 bytes; MiB,
// and a bare M as in sort -S, are 2^20.
func ParseCap(text string) (int64, error) {
	lower := strings.ToLower(text)
	number := strings.TrimRight(lower, "kmgtib")
	scale, known := map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}[lower[len(number):]]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	size := n * scale
	if inRange := size >= 0 && size < 1<<60; !known || err != nil || !inRange {
		return 0, fmt.Errorf("cannot read the size %q: want one such as 256MB or 2GB", text)
	}
	if size < MinCap {
		return 0, fmt.Errorf("%s is too little: want at least 64MB", text)
	}
	return int64(size), nil
}
