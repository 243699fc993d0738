package redisurl

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// Whatever is escaped into a URL comes back out, and only its place is shown.
func FuzzRoundTrip(f *testing.F) {
	f.Add("me", "s3/+:@t %", "main/1", "a&b=c+d", uint16(6379), uint8(3))
	f.Fuzz(func(t *testing.T, user, password, name, sentinelPassword string, port uint16, db uint8) {
		escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
		place := fmt.Sprintf("a,[::1]:%d/%s/%d", port, escape(name), db)
		u, err := Parse("redis+sentinel://" + escape(user) + ":" + escape(password) + "@" + place + "?sentinel_password=" + escape(sentinelPassword))
		if (err == nil) != (name != "" && port != 0) {
			t.Fatalf("%s: %v", place, err)
		} else if err != nil {
			return
		}
		o := u.Options
		got := append([]string{u.String(), o.Username, o.Password, o.MasterName, o.SentinelPassword, fmt.Sprint(o.DB)}, o.Addrs...)
		want := []string{"redis+sentinel://" + place, user, password, name, sentinelPassword, fmt.Sprint(db), "a:26379", fmt.Sprint("[::1]:", port)}
		if !slices.Equal(got, want) {
			t.Errorf("%q, want %q", got, want)
		}
	})
}

// A URL of one host means what it means to net/url. There is no TLS here, since its parameters name files to read.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"h", ":s3cret@h:1/2", "me:a@b%2F@[::1]/", "s3cret@h?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		u, err := Parse("redis://" + rest)
		want, wantErr := url.Parse("redis://" + rest)
		if err != nil || wantErr != nil || len(u.Options.Addrs) > 1 {
			return
		}
		user := want.User.Username()
		password, hasPassword := want.User.Password()
		if !hasPassword {
			user, password = "", user
		}
		address := want.Host
		if want.Port() == "" {
			address += ":6379"
		}
		if o := u.Options; o.Username != user || o.Password != password || o.Addrs[0] != address || strings.Contains(u.String(), "@") {
			t.Errorf("%s: %q, %q, %q; want %q, %q, %q", u, o.Username, o.Password, o.Addrs, user, password, address)
		}
	})
}
