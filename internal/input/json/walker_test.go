package json

import (
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/record"
)

func randomValue(random *rand.Rand, space string, depth int) string {
	scalars := []string{
		`"x"`, `""`, `"a\"b"`, `"\\"`, `"\\\""`, `"\u00e9\n"`, `"{[,:"`, `"北京"`, `"` + strings.Repeat("y", 70) + `"`,
		"0", "-12", "1234567890123456789", "1.5e-3", "0.25", "10E5", "true", "false", "null",
	}
	keys := []string{`"id"`, `"ID"`, `"\u0069d"`, `"user"`, `"uses"`, `"tags"`, `""`}
	kind := random.IntN(depth + 2)
	if kind > 1 {
		return scalars[random.IntN(len(scalars))]
	}
	items := make([]string, random.IntN(5))
	isObject := kind == 0 || depth == 0 && len(items) > 0
	for i := range items {
		if items[i] = randomValue(random, space, 2*depth+2); isObject {
			items[i] = keys[random.IntN(len(keys))] + space + ":" + space + items[i]
		}
	}
	if isObject {
		return "{" + space + strings.Join(items, space+","+space) + space + "}"
	}
	return "[" + space + strings.Join(items, space+","+space) + space + "]"
}

// TestWalkerAgreesWithScanner also holds both to encoding/json on what is valid, and the cutter to flow.
func TestWalkerAgreesWithScanner(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	names := []string{"id", "user.id", "tags.user.id"}
	var all, walked int
	for round := range 200 {
		flowing, space := round%2 == 1, []string{"", " ", "", "\n\t"}[round%4]
		var text []byte
		for range 150 {
			value := []byte(randomValue(random, space, 0))
			if random.IntN(200) < round/4%3*5 {
				value[random.IntN(len(value))] = "\"\\{}[],:\n\x01 0x.e-"[random.IntN(16)]
			}
			text = append(append(text, value...), []string{"\n", ",\n"}[round%2]...)
		}
		layout := &Layout{Flowing: flowing, flow: flow{InArray: flowing}, Seen: new(FieldsFound)}
		newParser, _ := layout.Bind(names)
		fast, slow := newParser().(*Parser), newParser().(*Parser)
		fast.Begin(layout.Section())
		slow.Begin(layout.Section())
		ends := map[int]bool{}
		for at := 0; at < len(text); all++ {
			value, n := fast.walk(text[at:])
			wantValue, wantN, err := slow.scan(text[at:])
			if len(wantValue) > 0 && (err == nil) != stdjson.Valid(wantValue) {
				t.Fatalf("round %d: %q: error %v", round, wantValue, err)
			}
			got, want := fmt.Sprintf("%q %d %q", value, n, fast.walker.found), fmt.Sprintf("%q %d %q", wantValue, wantN, slow.walker.found)
			if n == 0 {
				_, _, _ = fast.scan(text[at:])
			} else if walked++; err != nil || got != want {
				t.Fatalf("round %d: got %s, want %s and %v", round, got, want, err)
			}
			at += wantN
			ends[at] = true
		}
		for at := 0; at < len(text)-2000; {
			n, _, err := layout.Cut(record.Chunk{Data: text[at:]}, 1+random.IntN(2000), true)
			if at += n; err == nil && !ends[at] && at < len(text) {
				t.Fatalf("round %d: a chunk ends inside a record, at %d", round, at)
			} else if err != nil {
				break
			}
		}
	}
	if walked < all*3/4 {
		t.Errorf("only %d of %d records took the fast path", walked, all)
	}
}
