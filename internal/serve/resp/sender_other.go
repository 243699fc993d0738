//go:build !unix

package resp

import "net"

// writerWithoutWait writes nothing here, so every reply goes through the backlog.
func writerWithoutWait(net.Conn) func(text []byte) int { return func([]byte) int { return 0 } }
