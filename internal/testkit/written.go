package testkit

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// WrittenKeys returns the keys that Spring Data Redis and phpredis really wrote, each as the SET or SADD that makes it again.
func WrittenKeys(t testing.TB) (commands [][]string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), "internal", "input", "rediskey", "testdata", "written.txt"))
	Must(t, err)
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		for i := range words {
			words[i], err = url.PathUnescape(words[i])
			Must(t, err)
		}
		commands = append(commands, words)
	}
	return commands
}

// WrittenIDs returns the 40 ids that the programs put in each of those keys, as strings or as integers.
func WrittenIDs(areIntegers bool) (ids []string) {
	odd := []string{"用户", `a"b\c/d`, "é😀", "x\x00y", "007"}
	for i := range 40 {
		switch {
		case areIntegers:
			ids = append(ids, strconv.Itoa(i-3))
		case i < len(odd):
			ids = append(ids, odd[i])
		default:
			ids = append(ids, "u"+strconv.Itoa(i))
		}
	}
	return ids
}
