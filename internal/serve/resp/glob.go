package resp

// matches reports whether a text fits a pattern of KEYS or SCAN, which has *, ?, [a-c], [^a] and \ as Redis reads them.
func matches(pattern, text string) bool {
	// On a mismatch, only the latest * need take one more byte. So no pattern takes more than quadratic time.
	afterStar, starEnd := -1, 0
	for p, t := 0, 0; p < len(pattern) || t < len(text); {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			afterStar, starEnd = p, t
			continue
		}
		if p < len(pattern) && t < len(text) {
			if size, fits := matchByte(pattern[p:], text[t]); fits {
				p, t = p+size, t+1
				continue
			}
		}
		if afterStar < 0 || starEnd == len(text) {
			return false
		}
		starEnd++
		p, t = afterStar, starEnd
	}
	return true
}

// matchByte tests a byte against a pattern's first element, and returns that element's size.
func matchByte(pattern string, b byte) (size int, fits bool) {
	switch {
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	case pattern[0] != '[':
		return 1, pattern[0] == b
	}
	at := 1
	isNegated := at < len(pattern) && pattern[at] == '^'
	if isNegated {
		at++
	}
	for at < len(pattern) && pattern[at] != ']' {
		low, high := pattern[at], pattern[at]
		switch {
		case low == '\\' && at+1 < len(pattern):
			at++
			low, high = pattern[at], pattern[at]
		case at+2 < len(pattern) && pattern[at+1] == '-':
			at += 2
			high = pattern[at]
		}
		fits = fits || min(low, high) <= b && b <= max(low, high)
		at++
	}
	return min(at+1, len(pattern)), fits != isNegated
}
