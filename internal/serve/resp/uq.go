package resp

import (
	"context"
	"encoding/binary"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// The UQ. commands are the engine's own operations, for any Redis client to call.

const (
	callTimeout = 5 * time.Minute
	// maxCalls bounds the UQ. commands in flight. Others wait their turn.
	maxCalls = 256
)

// call is what a UQ. command runs with.
type call struct {
	ctx context.Context
	// onceKey is the idempotency key of UQ.ONCE, or empty.
	onceKey string
}

// runOnEngine first stores the connection's earlier writes, so that a count includes what they have fed.
func (c *conn) runOnEngine(cmd *command, args [][]byte) error {
	if err := c.keys.Flush(); err != nil {
		c.abandon(err)
		return err
	}
	c.server.calls <- struct{}{}
	defer func() { <-c.server.calls }()
	ctx, cancel := context.WithTimeout(c.server.callContext, callTimeout)
	defer cancel()
	ctx, account := c.server.Engine.Budget.Open(ctx)
	defer account.Close()
	c.call = call{ctx: ctx}
	return cmd.run(c, args)
}

// receipt covers a command's arguments, under the key of UQ.ONCE.
func (c *conn) receipt(args [][]byte) (r engine.Receipt) {
	if c.onceKey == "" {
		return r
	}
	r.Key = c.onceKey
	for _, arg := range args {
		r.Body = append(binary.AppendUvarint(r.Body, uint64(len(arg))), arg...)
	}
	return r
}

// uqOnce is UQ.ONCE key command …
func (c *conn) uqOnce(args [][]byte) error {
	const maxKeyBytes = 200
	if len(args[0]) == 0 || len(args[0]) > maxKeyBytes {
		return api.Invalid("an idempotency key has 1 to %d bytes", maxKeyBytes)
	}
	cmd, err := c.admit(args[1:])
	if err != nil {
		return err
	}
	if cmd.uses != usesEngine || c.onceKey != "" {
		return api.Invalid("UQ.ONCE runs another UQ. command, such as UQ.ADD or UQ.UNSEEN")
	}
	c.onceKey = string(args[0])
	return cmd.run(c, args[2:])
}

// uqAdd is UQ.ADD stream field value … A field that comes again starts the next event.
func (c *conn) uqAdd(args [][]byte) error {
	if len(args)%2 == 0 {
		return wrongArity("uq.add")
	}
	events := []api.Event{{}}
	for pairs := args[1:]; len(pairs) > 0; pairs = pairs[2:] {
		field := string(pairs[0])
		if _, isRepeat := events[len(events)-1][field]; isRepeat {
			events = append(events, api.Event{})
		}
		events[len(events)-1][field] = string(pairs[1])
	}
	reply, err := c.server.Engine.Send(c.ctx, string(args[0]), c.onceKey, events...)
	c.integer(reply.Accepted)
	return err
}

// uqCount is UQ.COUNT stream [parameter value …], with the parameters of a count over HTTP.
func (c *conn) uqCount(args [][]byte) error {
	if len(args)%2 == 0 {
		return wrongArity("uq.count")
	}
	given := url.Values{}
	for pairs := args[1:]; len(pairs) > 0; pairs = pairs[2:] {
		given.Add(strings.ToLower(string(pairs[0])), string(pairs[1]))
	}
	known := urlquery.Parameters(reflect.TypeFor[api.CountQuery]())
	values, err := urlquery.Parse(given.Encode(), known)
	if err != nil {
		return err
	}
	query, err := urlquery.Decode[api.CountQuery](values, known)
	if err != nil {
		return err
	}
	reply, err := c.server.Engine.Count(c.ctx, string(args[0]), query)
	c.integer(reply.Total.Uniques)
	return err
}

// uqUnseen is UQ.UNSEEN filter subject limit item …
func (c *conn) uqUnseen(args [][]byte) error {
	limit, err := integerOf(args[2])
	if err != nil {
		return err
	}
	items := engine.Items{Subject: args[1], Items: args[3:], Limit: new(int(limit))}
	reply, err := c.server.Engine.UnseenRaw(c.ctx, string(args[0]), items, c.receipt(args))
	c.array(len(reply.Items))
	c.bulks(reply.Items...)
	return err
}

// uqAllow is UQ.ALLOW channel id …
func (c *conn) uqAllow(args [][]byte) error {
	reply, err := c.server.Engine.AllowRaw(c.ctx, string(args[0]), args[1:], true, c.receipt(args))
	c.array(len(reply.Results))
	for _, result := range reply.Results {
		c.boolean(result.Allowed)
	}
	return err
}
