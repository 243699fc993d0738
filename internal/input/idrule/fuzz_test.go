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
	for _, seed := range []string{"É\xffAİ", "[2001:DB8::1%eth0]:443", "::ffff:192.0.2.1", "192.0.2.1:80", "'-007.50", "e\u200b\u0301"} {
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
		for _, name := range []string{"lower", "ip", "number", "nfkc"} {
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
