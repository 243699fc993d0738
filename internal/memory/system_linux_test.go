package memory

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{
		"a/memory.max": {Data: []byte("500\n")}, "a/b/memory.max": {Data: []byte("max\n")}, "memory/memory.limit_in_bytes": {Data: []byte("300\n")},
	}); err != nil {
		t.Fatal(err)
	}
	for groups, want := range map[string]int64{"0::/a/b\n": 500, "0::/\n": 1000, "3:cpu:/a\n4:memory:/docker/x\n": 300} {
		if got := cgroupLimit(root, groups, 1000); got != want {
			t.Errorf("%q: %d, want %d", groups, got, want)
		}
	}
}

func TestParseCap(t *testing.T) {
	for text, want := range map[string]int64{"64MB": 64e6, "128M": 128 << 20, "1.5 GiB": 3 << 29, "63MB": 0, "lots": 0, "NaN": 0, "1e30GB": 0, "256": 0} {
		if got, err := ParseCap(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%s: %d, %v", text, got, err)
		}
	}
}
