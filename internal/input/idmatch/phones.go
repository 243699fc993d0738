package idmatch

import (
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/idrule/phone"
)

// PhoneSampleIDs is how many ids [LookLikePhones] looks at.
const PhoneSampleIDs = 20

// LookLikePhones is a guess at [Config.Phones], from the names of the id's fields and from some of the ids.
func LookLikePhones(names []string, ids []string) bool {
	for _, name := range names {
		name = strings.ToLower(name)
		words := []string{"phone", "mobil", "msisdn", "whatsapp", "celular", "telefon", "手机", "电话"}
		if name == "tel" || name == "cell" || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) }) {
			return true
		}
	}
	// Numbers that all start with a country code, and are valid there, are hardly anything else.
	for _, id := range ids[:min(len(ids), PhoneSampleIDs)] {
		digits := []byte(strings.TrimPrefix(id, "+"))
		if len(digits) < minBareInternational || !idrule.IsDigits(digits) || !phone.IsInternational(digits) {
			return false
		}
	}
	return len(ids) > 0
}
