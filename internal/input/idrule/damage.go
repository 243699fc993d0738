package idrule

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
)

var scientific = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d(?:[.,](\d+))?([eE])\+?(\d{1,2})$`)
})

// CheckDamage refuses a long number that a spreadsheet has rounded, such as
// 1.38001E+10. Many ids become that one text, and none can be recovered.
func CheckDamage(id []byte) error {
	if len(id) < len("1E+11") || id[len(id)-3] != '+' {
		return nil
	}
	return checkRounded(id)
}

func checkRounded(id []byte) error {
	parts := scientific().FindSubmatch(id)
	if parts == nil || parts[2][0] != 'E' {
		return nil
	}
	// Spreadsheets round nothing shorter than ten digits.
	if exponent, _ := strconv.Atoi(string(parts[3])); exponent < 9 || len(parts[1]) >= exponent {
		return nil
	}
	return damaged(id)
}

func damaged(id []byte) error {
	return fmt.Errorf("a spreadsheet has destroyed the id %s, and its last digits are lost; export the column again as text", id)
}
