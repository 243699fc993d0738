package distinct

// packHex is packHexPortably, sixteen digits at a time.
func packHex(w0, w1, w2, w3, letters uint64) (a, b uint64, ok bool)
