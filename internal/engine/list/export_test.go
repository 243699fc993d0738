package list

// The tests' files are small, and must also overflow.
func init() { heldOrdinals = 3000 }
