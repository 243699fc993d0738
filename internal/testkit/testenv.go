// Package testkit finds and starts what tests need from outside the module: programs, public data, and Redis as
// one server, as a Cluster or behind a bad network. Only tests import it.
package testkit

import (
	"compress/gzip"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Missing ends a test that lacks something from outside the module. It skips the test, or in CI fails it.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is needed in CI", what)
	}
	t.Skipf("skipped: %s is missing", what)
}

// Program returns the path of a program. Without it the test is skipped, or in CI fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name)
	}
	return path
}

// startDir is the folder of the package under test, whatever the test then changes to.
var startDir, _ = os.Getwd()

// Root returns the module's folder.
func Root() string {
	dir := startDir
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// PublicData returns the folder of public logs and exports, which belong to
// others and are not part of the module. Without it the test is skipped, or in CI fails.
func PublicData(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared", "data")
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "the public data in "+dir)
	}
	return dir
}

// FreePort returns a loopback port that was free just now.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return listener.Addr().(*net.TCPAddr).Port
}

// Eventually waits for a condition, and fails the test if it does not come.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Gzipped returns a text as gzip packs it.
func Gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a builder takes all
	_ = w.Close()
	return out.String()
}
