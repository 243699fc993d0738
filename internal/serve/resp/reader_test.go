package resp

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"
	"testing"
)

// readAll gives a reader some bytes at a time.
func readAll(text string, step int) (commands [][]string, err error) {
	var r reader
	for len(text) > 0 && err == nil {
		size := min(step, len(text))
		r.moveTo(r.buffer)
		r.buffer, text = append(r.buffer, text[:size]...), text[size:]
		for {
			var args [][]byte
			if args, err = r.next(usualLimits); args == nil {
				break
			}
			words := make([]string, len(args))
			for i, arg := range args {
				words[i] = string(arg)
			}
			commands = append(commands, words)
		}
	}
	return commands, err
}

var readerCases = map[string]string{
	"*1\r\n$4\r\nPING\r\n*2\r\n$1\r\na\r\n$0\r\n\r\n": `[["PING"] ["a" ""]] <nil>`,
	"*0\r\n*-1\r\n\r\n \nPING\n":                      `[["PING"]] <nil>`,
	`SET "a b\x41\n" 'it\'s\n' x"y z" ""` + "\r\n":    `[["SET" "a bA\n" "it's\\n" "xy z" ""]] <nil>`,
	"SET \"a\"b\r\n":                                  `[] ERR Protocol error: unbalanced quotes in request`,
	"SET 'a\r\n":                                      `[] ERR Protocol error: unbalanced quotes in request`,
	"*1048577\r\n":                                    `[] ERR Protocol error: invalid multibulk length`,
	"*99999999999999999999999\r\n":                    `[] ERR Protocol error: invalid multibulk length`,
	"*1\r\n$536870913\r\n":                            `[] ERR Protocol error: invalid bulk length`,
	"*1\r\n$-1\r\n":                                   `[] ERR Protocol error: invalid bulk length`,
	"*1\r\n:1\r\n":                                    `[] ERR Protocol error: expected '$', got ':'`,
	"*1\r\n$1\r\nab\r\n":                              `[] ERR Protocol error: a string is longer than its length says`,
	"GET / HTTP/1.1\r\nPING\r\n":                      `[] it speaks HTTP`,
	"PING\r\nhost: a\r\nPING\r\n":                     `[["PING"]] it speaks HTTP`,
}

func TestReader(t *testing.T) {
	for text, want := range readerCases {
		if commands, err := readAll(text, 1000); fmt.Sprintf("%q %v", commands, err) != want {
			t.Errorf("%q: got %q %v, want %s", text, commands, err, want)
		}
	}
	if _, err := readAll(strings.Repeat("a", maxLineBytes), 1000); err == nil {
		t.Error("a line with no end was not refused")
	}
}

// FuzzReader checks that it does not matter how the bytes are cut, and that what is read can be written and read again.
func FuzzReader(f *testing.F) {
	for text := range readerCases {
		f.Add(text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		whole, wholeErr := readAll(text, len(text))
		cut, cutErr := readAll(text, int(step)+1)
		var written string
		for _, command := range whole {
			written += encode(command...)
		}
		again, err := readAll(written, len(written))
		if fmt.Sprintf("%q %v", whole, wholeErr) != fmt.Sprintf("%q %v", cut, cutErr) || err != nil || fmt.Sprintf("%q", again) != fmt.Sprintf("%q", whole) {
			t.Errorf("whole: %q %v; cut: %q %v; again: %q %v", whole, wholeErr, cut, cutErr, again, err)
		}
		n, ok := parseInteger([]byte(text))
		if want, err := strconv.ParseInt(text, 10, 64); ok != (err == nil && strconv.FormatInt(want, 10) == text) || ok && n != want {
			t.Errorf("%q is read as %d, %t", text, n, ok)
		}
	})
}

func TestGlobAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(parts ...string) (text string) {
		for range random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	for range 5000 {
		pattern, text := draw("a", "b", "*", "*", "?", "[a-b]", "[^a]", `\*`), draw("a", "b", "c", "*")
		if want, _ := path.Match(pattern, text); matches(pattern, text) != want {
			t.Fatalf("%q on %q: want %t", pattern, text, want)
		}
	}
}
