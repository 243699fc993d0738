package phone

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

var (
	update = flag.Bool("update", false, "write plans.tsv from the library")
	rounds = flag.Int("rounds", 2, "how many changed copies of each example number to compare with the library")
)

const credit = `# Numbering plans from libphonenumber, Copyright (C) The Libphonenumber Authors, under the Apache License 2.0.
# Written by: go test ./internal/input/idrule/phone -run Table -update
`

func TestTableIsTheLibrarys(t *testing.T) {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		t.Fatal(err)
	}
	mask := func(lengths []int32) (mask uint32) {
		for _, n := range lengths {
			if n > 0 {
				mask |= 1 << n
			}
		}
		return mask
	}
	table := credit
	for _, code := range slices.Sorted(maps.Keys(phonenumbers.GetSupportedCallingCodes())) {
		regions := phonenumbers.GetRegionCodesForCountryCode(code)
		for _, region := range regions {
			at := slices.IndexFunc(collection.GetMetadata(), func(m *phonenumbers.PhoneMetadata) bool {
				return m.GetId() == region && int(m.GetCountryCode()) == code
			})
			m, leading := collection.GetMetadata()[at], ""
			if len(regions) > 1 {
				leading = m.GetLeadingDigits()
			}
			general := m.GetGeneralDesc()
			table += fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s\t%x", region, code, m.GetInternationalPrefix(), m.GetNationalPrefixForParsing(),
				m.GetNationalPrefixTransformRule(), leading, mask(general.GetPossibleLengthLocalOnly()))
			for i, kind := range []*phonenumbers.PhoneNumberDesc{
				general, m.GetMobile(), m.GetFixedLine(), m.GetTollFree(), m.GetPremiumRate(), m.GetSharedCost(),
				m.GetVoip(), m.GetPersonalNumber(), m.GetPager(), m.GetUan(), m.GetVoicemail(),
			} {
				lengths := kind.GetPossibleLength()
				if len(lengths) == 0 {
					lengths = general.GetPossibleLength()
				}
				if i < 2 || kind.GetNationalNumberPattern() != "" && mask(lengths) != 0 {
					table += fmt.Sprintf("\t%x:%s", mask(lengths), kind.GetNationalNumberPattern())
				}
			}
			table += "\n"
		}
	}
	if *update {
		if err := os.WriteFile("plans.tsv", []byte(table), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != plansTable {
		t.Error("plans.tsv is not the library's data; run this test with -update")
	}
}

// byLibrary is the independent answer, or "" for an invalid number.
func byLibrary(text, region string) string {
	text = floatTail().ReplaceAllString(text, "$1")
	if strings.ContainsFunc(allowedWords().ReplaceAllString(text, ""), unicode.IsLetter) || strings.Contains(text, ";") {
		return ""
	}
	number, err := phonenumbers.Parse(text, region)
	if err != nil || !phonenumbers.IsValidNumber(number) {
		return ""
	}
	return phonenumbers.Format(number, phonenumbers.E164)
}

func compare(t *testing.T, text, region string) (valid bool) {
	t.Helper()
	r, err := NewRegion(region)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := r.Append(nil, []byte(text))
	want := byLibrary(text, region)
	// We also take labelled and renumbered ones.
	takesMore := withoutLabels(text) != text || strings.HasPrefix(string(got), "+52") || strings.HasPrefix(string(got), "+55")
	if string(got) != want && (want != "" || !takesMore) {
		t.Errorf("%q in %s: %q, but the library says %q", text, region, got, want)
	}
	return want != ""
}

func TestAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	regions := slices.Sorted(maps.Keys(phonenumbers.GetSupportedRegions()))
	valid := 0
	for _, region := range regions {
		for kind := phonenumbers.FIXED_LINE; kind < phonenumbers.UNKNOWN; kind++ {
			example := phonenumbers.GetExampleNumberForType(region, kind)
			for round := 0; example != nil && round < *rounds; round++ {
				code, trunk := fmt.Sprint(example.GetCountryCode()), phonenumbers.GetNddPrefixForRegion(region, true)
				digits := phonenumbers.GetNationalSignificantNumber(example)
				at := random.IntN(len(digits))
				digits = digits[:at] + pick("", "", "", " ", "-", ".", "/", "0", "9", "1", "３", "٤", "x", "+", ",") + digits[at+random.IntN(2):]
				text := pick("", "", trunk, "0", code, code+trunk, "+"+code+" ", "+"+code+" ("+trunk+")", "00"+code, "011 "+code, "+00"+code, "(+"+code+")", "＋"+code, "tel:+"+code, "'", "+") +
					digits + pick("", "", "", "", "", "", "", "", " x12", " ext. 5", "#3", " - 12#", ",,123", ".0", "/x2", ")", "!", "~1")
				if compare(t, text, pick(region, region, region, "US", pick(regions...))) {
					valid++
				}
			}
		}
	}
	if valid < 200**rounds {
		t.Errorf("only %d numbers were valid", valid)
	}
}

func FuzzAgreesWithTheLibrary(f *testing.F) {
	examples := []string{"US(202) 555-0143", "CN+86 138 0013 8000", "DE01512 3456789", "GB7400 123456", "BR11 96123-4567", "IN8123456789", "AR011 15-2345-6789", "IT02 1234 5678"}
	for i, example := range examples {
		f.Add(uint8(i), example[2:])
	}
	f.Fuzz(func(t *testing.T, region uint8, text string) {
		if !strings.Contains(text, "&&") { // the library drops such an ending by a slip in a pattern
			compare(t, text, examples[int(region)%len(examples)][:2])
		}
	})
}

func TestLabelledAndRenumbered(t *testing.T) {
	for _, c := range []struct{ region, want, texts string }{
		{"MX", "+525555500143", "+5215555500143|+52 1 55 5550 0143|5215555500143|044 55 5550 0143|01 55 5550 0143|whatsapp:+5215555500143"},
		{"US", "+525555500143", "+5215555500143|011 52 1 55 5550 0143|5215555500143@s.whatsapp.net|https://wa.me/5215555500143|whatsapp:5215555500143"},
		{"BR", "+5511987654321", "+551187654321|(11) 8765-4321|11 98765-4321"},
		{"US", "+12025550143", "whatsapp:+12025550143|WhatsApp: +1 202 555 0143|sms:2025550143|Tel. 202-555-0143|tel://+12025550143|tel:%2B12025550143|" +
			"tel:+1-202-555-0143;ext=12|sip:+12025550143@example.com|202-555-0143 (mobile)|+1 \u202a202 555\u202c 0143"},
		{"US", "", "whatsapp:|whatsapp:+1202555014|order:2025550143|2025550143@example.com|2025550143;2025550144|+5225555500143"},
	} {
		r, _ := NewRegion(c.region)
		for text := range strings.SplitSeq(c.texts, "|") {
			if got, _ := r.Append(nil, []byte(text)); string(got) != c.want {
				t.Errorf("%q in %s: %q, want %s", text, c.region, got, cmp.Or(c.want, "none"))
			}
		}
	}
}
