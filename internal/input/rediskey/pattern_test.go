package rediskey

import (
	"fmt"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for _, c := range [][3]string{
		{"uv:{page}:{date}", "uv:/a:b\xff\n:2026-07-01", `2026-07-01 ["/a:b\xff\n"]`},
		{"uv:{page}:{DATE}", "uv::20260701", `2026-07-01 [""]`},
		{"uv:{date}{hour}", "uv:2026070109", `2026-07-01T09 []`},
		{"uv:{date}:{hour}", "uv:2026-07-01:9", `2026-07-01T09 []`},
		{"uv:{month}:*", "uv:202607:shard:3", `2026-07 []`},
		{`\{uv\}[*.{date}`, "{uv}[x.20260701", `2026-07-01 []`},
		{"uv:{{page}}:{date}", "uv:{home}:20260701", `2026-07-01 ["home"]`},
		{"{page}:{ad}:{date}", "a:b:20260701", `2026-07-01 ["a" "b"]`},
		{"{page}:{ad}:{date}", "a:b:c:20260701", `{page} could be "a" or "a:b"`},
		{"uv:{date}", "uv:2026-02-30", "no such day"},
		{"uv:{date}:{hour}", "uv:20260701:24", "no such hour"},
		{"uv:{date}", "uv:2026-0701", "does not fit"},
		{"uv.{date}", "uv:20260701", "does not fit"},
		{"uv:{page}", "uv:home", ` ["home"] <nil>`},
		{"uv:{date}", "uv:2026-7-1", `2026-07-01 []`},
		{"uv:{date}:{hour}", "uv:2026/07/1:9", `2026-07-01T09 []`},
		{"uv:{page}:{month}", "uv:a:2026_7", `2026-07 ["a"]`},
		{"uv:{date}{page}", "uv:2026-07-15home", `2026-07-15 ["home"]`},
		{"uv:{date}{hour}", "uv:2026-7-112", `{date} could be "2026-7-1" or "2026-7-11"`},
		{"uv:{date}", "uv:2026-2-30", "no such day"},
		{"{page}:{date}", "\xac\xed\x00\x05t\x00\x0aa:20260701", `2026-07-01 ["a"]`},
		{"uv:{page}:{date}", `"uv:\/a:20260701"`, `2026-07-01 ["/a"]`},
		{`"uv:{date}"`, `"uv:20260701"`, `2026-07-01 []`},
		{"uv:{hour}", "", "want {date}"},
		{"{date}{month}", "", "want {date}"},
		{"{date}{a}{A}", "", "repeat"},
		{"{date}{}", "", "empty"},
		{"{date}\xff", "", "UTF-8"},
	} {
		var label string
		var values [][]byte
		p, err := ParsePattern(c[0])
		if err == nil {
			label, values, err = p.Match(c[1])
		}
		if got := fmt.Sprintf("%s %q %v", label, values, err); !strings.Contains(got, c[2]) {
			t.Errorf("%s on %q: %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
