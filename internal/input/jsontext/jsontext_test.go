package jsontext

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Strings and arrays of ids mean what they mean to encoding/json.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"a\"\\\n\x00é", "\xff", `["a", 12345678901234567890, null, -1.50]`, `[[1]]`, "null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var back string
		if err := json.Unmarshal(AppendString(nil, text), &back); err != nil || back != string([]rune(text)) {
			t.Errorf("came back as %q, %v", back, err)
		}
		if shown := Unicode(text); !utf8.ValidString(shown) || (shown == text) != utf8.ValidString(text) {
			t.Errorf("is shown as %q", shown)
		}
		var got IDs
		var elements []any
		err, decoder := json.Unmarshal([]byte(text), &got), json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		isSound := json.Valid([]byte(text)) && decoder.Decode(&elements) == nil && len(elements) <= maxIDs
		want := make([][]byte, len(elements))
		for i, element := range elements {
			switch element := element.(type) {
			case string:
				want[i] = []byte(element)
			case json.Number:
				want[i] = []byte(element)
			default:
				isSound = isSound && element == nil
			}
		}
		if (err == nil) != isSound || isSound && !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("as ids: %q, %v; want %q", got, err, want)
		}
	})
}
