package rediskey

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// writtenKeys returns the values of each key, by its plain name with no date.
func writtenKeys(t *testing.T) map[string][]string {
	keys := map[string][]string{}
	for _, command := range testkit.WrittenKeys(t) {
		name, _ := Name(command[1])
		keys[strings.TrimSuffix(name, ":2020-07-01")] = command[2:]
	}
	return keys
}

func TestWhatRealClientsWrote(t *testing.T) {
	keys := writtenKeys(t)
	for name, s := range map[string]Serializer{
		"spring-jdk": JDK, "spring-long": JDKLong, "spring-int": JDKInt, "spring-json": JSON, "spring-jsonlong": "",
		"php-text": PHP, "php-int": PHPInt, "php-json": JSONPHP,
	} {
		want := testkit.WrittenIDs(strings.HasSuffix(name, "long") || strings.HasSuffix(name, "int"))
		var got []string
		for _, member := range keys[name+":set"] {
			id, err := s.Family().Unwrap([]byte(member))
			if err != nil || string(s.Wrap(nil, id)) != member || Recognize([]byte(member)).Family() != s.Family() {
				t.Errorf("%s: %q is %q, %v, and wraps as %q", name, member, id, err, s.Wrap(nil, id))
			}
			got = append(got, string(id))
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: %q", name, got)
		}
		var theirs, ours hll.Sketch
		testkit.Must(t, theirs.UnmarshalBinary([]byte(keys[name+":hll"][0])))
		for _, id := range want {
			ours.Add(s.Wrap(nil, []byte(id)))
		}
		if !ours.Equal(&theirs) {
			t.Errorf("%s: the sketches differ", name)
		}
	}
}

func TestOtherTypesAreRefusedByName(t *testing.T) {
	keys := writtenKeys(t)
	for _, c := range []struct {
		key        string
		serializer Serializer
		want       []string
	}{
		{"spring-small", JDK, []string{"=9;", "=-300;", "=-9223372036854775808;"}},
		{"spring-other", JDK, []string{"java.util.UUID", "java.lang.Double", "Java array"}},
		{"spring-jsonother", JSON, []string{"JSON object"}},
		{"php-other", PHP, []string{"PHP null", "PHP object", "PHP array", "PHP boolean", "PHP float"}},
		{"php-igbinary", PHP, []string{"igbinary"}},
		{"php-text", JDK, []string{"serializer php, not jdk"}},
	} {
		var got string
		for _, member := range keys[c.key+":set"] {
			id, err := c.serializer.Unwrap([]byte(member))
			got += "=" + string(id) + ";"
			if err != nil {
				got += err.Error()
			}
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %s in %s", c.key, want, got)
			}
		}
	}
}

// Any bytes can be given to Unwrap, and any text comes back out of Wrap.
func FuzzSerializers(f *testing.F) {
	for _, seed := range []string{"", "7", "-0", "é😀\x00", jdkString + "\x00\x06\xed\xa0\xbd\xed\xa0\xbd", jdkObject + "\xff", `s:9:"a";`, "i:1}", `"\ud800"`, `["java.lang.Long",7]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, id []byte) {
		for _, name := range SerializerNames() {
			s := Serializer(name)
			_, _ = s.Unwrap(id)
			if !utf8.Valid(id) || bytes.ContainsRune(id, utf8.RuneError) || len(id) > 1024 {
				continue
			}
			if again, err := s.Unwrap(s.Wrap(nil, id)); err != nil || !bytes.Equal(again, id) {
				t.Errorf("%s: %q comes back as %q, %v", s, id, again, err)
			}
		}
	})
}
