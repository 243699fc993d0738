package idrule

import (
	"net/netip"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// A rule leaves its input and earlier spellings alone, leaves its own result as it is, and agrees with the standard library.
func FuzzRules(f *testing.F) {
	for _, seed := range []string{"É\xffAİ", "[2001:DB8::1%eth0]:443", "::ffff:192.0.2.1", "192.0.2.1:80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		want := map[string]string{}
		if utf8.ValidString(id) {
			want["lower"] = strings.ToLower(id)
		}
		if address, err := netip.ParseAddr(id); err == nil {
			want["ip"] = address.WithZone("").Unmap().String()
		} else if withPort, err := netip.ParseAddrPort(id); err == nil {
			want["ip"] = withPort.Addr().WithZone("").Unmap().String()
		}
		for _, name := range []string{"lower", "ip"} {
			rules, err := Parse([]string{name})
			testkit.Must(t, err)
			input, scratch := []byte(id), []byte("earlier")
			once, err := rules.Apply(input, &scratch)
			testkit.Must(t, err)
			twice, err := rules.Apply(once, &scratch)
			testkit.Must(t, err)
			if right, known := want[name]; known && string(once) != right || string(twice) != string(once) {
				t.Errorf("%s of %q: %q, and then %q; want %q", name, id, once, twice, right)
			}
			if string(input) != id || !strings.HasPrefix(string(scratch), "earlier") {
				t.Errorf("%s of %q left the input as %q, and the scratch as %q", name, id, input, scratch)
			}
		}
	})
}

// The fast path agrees with the library, and a number that has been respelled stays as it is.
func FuzzPhone(f *testing.F) {
	var rules []*phoneRule
	for i, example := range []string{"US(202) 555-0143", "CN+86 138 0013 8000", "DE01512 3456789", "GB7400 123456", "BR11 96123-4567", "IN8123456789", "AR9 11 2345-6789", "IT312 345 6789"} {
		rule, err := newPhoneRule(example[:2])
		testkit.Must(f, err)
		rules = append(rules, rule)
		f.Add(uint8(i), example[2:])
	}
	f.Fuzz(func(t *testing.T, region uint8, id string) {
		rule := rules[int(region)%len(rules)]
		got, err := rule.apply([]byte(id), new([]byte))
		if want, wantErr := rule.parse([]byte(id)); string(got) != want {
			t.Fatalf("%q in %s: %s, %v; the library says %s, %v", id, rule.region, got, err, want, wantErr)
		} else if err != nil {
			return
		}
		if again, err := rule.apply(got, new([]byte)); string(again) != string(got) {
			t.Errorf("%q in %s: %s, and then %s, %v", id, rule.region, got, again, err)
		}
	})
}
