package idset

// addFirstGaps adds eight gaps at a time, for as long as they cannot lead past the chunk's end.
// It returns how many are left, and the offset that those start from. See BenchmarkSparseChunks.
//
//go:noescape
func addFirstGaps(parts *[partCount]part, gaps []byte) (left int, next uint)
