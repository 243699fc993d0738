package distinct

// These are, in each byte, how far the letters lie from where the digits would go on.
const lowerLetters, upperLetters = ('a' - '0' - 10) * ones, ('A' - '0' - 10) * ones

// packHex packs 32 hex digits, given eight to a word.
func packHex(w0, w1, w2, w3, letters uint64) (a, b uint64, ok bool) {
	n0, bad0 := nibbles(w0, letters)
	n1, bad1 := nibbles(w1, letters)
	n2, bad2 := nibbles(w2, letters)
	n3, bad3 := nibbles(w3, letters)
	return n0 | n1<<4, n2 | n3<<4, bad0|bad1|bad2|bad3 == 0
}

// nibbles turns each byte into its value, and writes it back to see that it was a digit.
func nibbles(word, letters uint64) (values, bad uint64) {
	values = (word&(0x0f*ones) + 9*(word>>6&ones)) & (0x0f * ones)
	isLetter := (values + 6*ones) >> 4 & ones
	return values, word ^ (values + zeroDigits + isLetter*0xff&letters)
}
