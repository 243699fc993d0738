//go:build !amd64

package distinct

func packHex(w0, w1, w2, w3, letters uint64) (a, b uint64, ok bool) {
	return packHexPortably(w0, w1, w2, w3, letters)
}
