package json

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func decodeJSON(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"b":[1,-2.5e+3,{}],"id":"caf\u00e9 \ud83d\ude00\n"}`, `{"\u0069d":1,"id":"long enough! \"for words\""}`, `[tru]`, `01`, `{"a":1,}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		text = bytes.Trim(text, " \t\r\n")
		if Skip(text, 0) == scanTooDeep {
			return
		}
		if isValid(text) != json.Valid(text) {
			t.Fatalf("valid: %v", isValid(text))
		}
		want := decodeJSON(text)
		if !isValid(text) || !utf8.Valid(text) || strings.Contains(fmt.Sprint(want), "\ufffd") {
			return
		}
		var scanner scanner
		root := &pathNode{}
		root.add("id", 0, 1)
		scanner.found, scanner.exact = make([][]byte, 1), make([]bool, 1)
		scanner.value(text, 0, root, 0)
		object, _ := want.(map[string]any)
		if id, ok := object["id"]; ok && !reflect.DeepEqual(decodeJSON(scanner.found[0]), id) {
			t.Errorf("id is %s, want %v", scanner.found[0], id)
		}
		if id, ok := object["id"].(string); ok && string(appendUnescaped(nil, scanner.found[0][1:len(scanner.found[0])-1])) != id {
			t.Errorf("unescaped %s wrongly", scanner.found[0])
		}
		if canonical := new(canonizer).append(nil, text); json.Valid(canonical) && !reflect.DeepEqual(decodeJSON(canonical), want) {
			t.Errorf("the canonical form is %s", canonical)
		}
	})
}
