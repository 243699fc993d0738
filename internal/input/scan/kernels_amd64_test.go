package scan

import "testing"

func TestKernelsOfOlderProcessors(t *testing.T) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	hasAVX512 = false
	t.Run("no AVX-512", TestKernels)
	hasAVX2 = false
	t.Run("no AVX2", TestKernels)
}
