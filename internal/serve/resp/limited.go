package resp

import (
	"context"
	"fmt"
	"time"

	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// findLimited returns the token for one job that has a secret, or nil.
func (c *conn) findLimited(secret string) (*auth.Limited, error) {
	ctx, cancel := context.WithTimeout(c.server.callContext, 10*time.Second)
	defer cancel()
	token, err := c.server.Engine.FindToken(ctx, secret)
	return (*auth.Limited)(token), err
}

// permitLimited reads the token for each command, so that revoking it also stops open connections. A UQ. command
// needs the right on the resource that it names. Keys belong to no resource, and so need it on the whole store.
func (c *conn) permitLimited(cmd *command, args [][]byte) error {
	token, err := c.findLimited(c.limitedSecret)
	if err != nil {
		return err
	}
	if token == nil {
		return redisError("NOAUTH The token has been revoked.")
	}
	var kind, name string
	switch cmd.name {
	case "select", "ping", "echo", "client", "command", "multi", "exec", "discard", "uq.once":
		return nil
	case "uq.add", "uq.count":
		kind = "streams"
	case "uq.unseen":
		kind = "seen"
	case "uq.allow":
		kind = "channels"
	}
	if kind != "" && len(args) > 0 {
		name = string(args[0])
	}
	if !token.May(cmd.needs, kind, name) {
		return redisError(fmt.Sprintf("NOPERM this token has no permissions to run the '%s' command on that", cmd.name))
	}
	return nil
}
