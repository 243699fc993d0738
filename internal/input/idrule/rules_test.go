package idrule

import (
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	for _, c := range []struct{ rules, want, ids string }{
		{"lower,strip-prefix:user:", "10001", "10001|user:10001|User: 10001"},
		{"lower", "é\xffa", "É\xffA"},
		{"ip", "2001:db8::1", "2001:DB8:0:0:0:0:0:1|[2001:db8::1]:443|[2001:db8::1]|2001:db8::1%eth0"},
		{"ip", "192.0.2.1", "192.0.2.1:50001|::ffff:192.0.2.1|[::ffff:192.0.2.1]:80|::ffff:192.0.2.1:80"},
		{"nfkc", "josé1", "josé1|jose\u03011|ｊｏｓé１|jo\u200bse\u00ad\u03011"},
		{"nfkc", "é\xff", "e\u0301\u200d\xff"},
		{"email", "o'neil+a@example.com", `O'Neil+a@Example.com|Sales <o'neil+a@example.com>|"Lee, Ann" <O'Neil+a@example.com>|mailto:o'neil+a@example.com?subject=x|` +
			`o'neil+a@example.com (Ann)|'o'neil+a@example.com'|"old@example.org" <o'neil+a@example.com>|o'neil+a@example.com;`},
		{"email", "@ann", "@Ann"},
		{"email", "several", "a@example.com; b@example.com|A <a@example.com>, B <b@example.com>|a@example.com b@example.com|a@example.com/b@example.com"},
		{"number", "123", "123|00123|123.0|'123|'00123.00|+123|123."},
		{"number", "0", "0|000|-0.0"},
		{"number", "-0.5", "-00.50"},
		{"number", "90071992547409930", "090071992547409930.0"},
		{"number", "007a", "007a"},
		{"number", "1.2.0", "1.2.0"},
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

func TestTrim(t *testing.T) {
	const flag = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
	for text, want := range map[string]string{"\u202d1\u202c": "1", "\u200e \u2066a\u200bb\u2069\u00ad": "a\u200bb", "\u2060": "", flag: flag, "❤️": "❤️"} {
		if got := Trim([]byte(text)); string(got) != want {
			t.Errorf("%+q: %+q, want %+q", text, got, want)
		}
	}
}
