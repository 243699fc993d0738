//go:build unix

package cli

import (
	"fmt"
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestABrokenSocketIsNoClosedOutput(t *testing.T) {
	r, w, err := os.Pipe()
	testkit.Must(t, err)
	testkit.Must(t, r.Close())
	_, closed := w.WriteString("x")
	testkit.Must(t, w.Close())
	broken := &net.OpError{Op: "write", Net: "tcp", Err: os.NewSyscallError("write", syscall.EPIPE)}
	if !isClosedOutput(fmt.Errorf("write the rows: %w", closed)) || isClosedOutput(fmt.Errorf("produce: %w", broken)) {
		t.Errorf("%v and %v are not told apart", closed, broken)
	}
}
