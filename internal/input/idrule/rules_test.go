package idrule

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

func TestRules(t *testing.T) {
	for _, c := range []struct{ rules, want, ids string }{
		{"lower,strip-prefix:user:", "10001", "10001|user:10001|User: 10001"},
		{"lower", "é\xffa", "É\xffA"},
		{"ip", "2001:db8::1", "2001:DB8:0:0:0:0:0:1|[2001:db8::1]:443|[2001:db8::1]|2001:db8::1%eth0"},
		{"ip", "192.0.2.1", "192.0.2.1:50001|::ffff:192.0.2.1|[::ffff:192.0.2.1]:80|::ffff:192.0.2.1:80"},
		{"ip", "host.example", "host.example"},
		{"phone:CN", "+8613800138000", "138 0013 8000|+86-138-0013-8000|008613800138000|8613800138000|１３８００１３８０００|13800138000.0|'13800138000"},
		{"phone:us", "+12025550143", "(202) 555-0143|+1 202 555 0143|1-202-555-0143|202.555.0143|tel:+12025550143|202-555-0143 x12"},
		{"phone:CN", "+442079460958", "+44 20 7946 0958|0044 2079460958"},
		{"phone:CN", "not a valid", "12345|n/a|1380013800|138001380001|138OO138OOO"},
		{"phone:CN", "spreadsheet", "1.38001E+10|1,38E+10|1.38001e10"},
	} {
		rules, err := Parse(strings.Split(c.rules, ","))
		if err != nil {
			t.Fatal(err)
		}
		for id := range strings.SplitSeq(c.ids, "|") {
			if got, err := rules.Apply([]byte(id), new([]byte)); string(got) != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("%s of %q: %q, %v; want %q", c.rules, id, got, err, c.want)
			}
		}
	}
	for _, name := range []string{"upper", "phone", "phone:XX", "strip-prefix:", ""} {
		if _, err := Parse([]string{name}); err == nil {
			t.Errorf("accepted %q", name)
		}
	}
}

func TestCheckDamage(t *testing.T) {
	for id, damaged := range map[string]bool{"1.38001E+10": true, "1E+11": true, "1.23456789012346E+18": true, "1.5E+03": false, "1.3800138001E+10": false, "a+10": false} {
		if err := CheckDamage([]byte(id)); (err != nil) != damaged {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestPlainNumbersAgreeWithTheLibrary(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 1)), 0
	for region := range phonenumbers.GetSupportedRegions() {
		rule, err := newPhoneRule(region)
		if err != nil {
			t.Fatal(err)
		}
		example := phonenumbers.GetExampleNumberForType(region, phonenumbers.MOBILE)
		for i := 0; example != nil && i < 12; i++ {
			digits := []byte(phonenumbers.GetNationalSignificantNumber(example))
			digits[random.IntN(len(digits))] = byte('0' + random.IntN(10))
			id := []string{"", "0", fmt.Sprint("+", example.GetCountryCode(), " ")}[i%3] + string(digits)
			if fast, ok := rule.plain.appendE164(nil, []byte(id)); ok {
				taken++
				if slow, err := rule.parse([]byte(id)); slow != string(fast) {
					t.Errorf("%s %s: %s, but the library says %s, %v", region, id, fast, slow, err)
				}
			}
		}
	}
	if taken < 1000 {
		t.Errorf("the fast path took only %d numbers", taken)
	}
}
