//go:build unix

package resp

import (
	"net"
	"syscall"
)

// writerWithoutWait returns a function that writes as much as a socket takes at once. With TLS that is nothing.
// It leaves any error for a later, ordinary write to find.
func writerWithoutWait(socket net.Conn) func(text []byte) int {
	nothing := func([]byte) int { return 0 }
	plain, ok := socket.(*net.TCPConn)
	if !ok {
		return nothing
	}
	raw, err := plain.SyscallConn()
	if err != nil {
		return nothing
	}
	var pending []byte
	var written int
	once := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), pending)
		return true
	}
	return func(text []byte) int {
		pending, written = text, 0
		_ = raw.Write(once)
		pending = nil
		return max(written, 0)
	}
}
