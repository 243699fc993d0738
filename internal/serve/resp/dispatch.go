package resp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// dispatch runs a command, or in a transaction queues it.
func (c *conn) dispatch(args [][]byte) {
	cmd, err := c.admit(args)
	if err == nil && c.isOpen && !cmd.isNeverQueued {
		err = c.enqueue(cmd, args[1:])
	} else if err == nil {
		c.run(cmd, args[1:])
	}
	if err != nil {
		c.isAborted = c.isOpen
		c.fail(err)
	}
}

// find returns nil for an unknown name.
func (s *Server) find(name []byte) *command {
	var lower [24]byte
	if len(name) > len(lower) {
		return nil
	}
	for i, b := range name {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		lower[i] = b
	}
	return s.commands[string(lower[:len(name)])]
}

// admit returns a command, unless it is unknown, or cannot be run with this many arguments or by this client.
func (c *conn) admit(args [][]byte) (*command, error) {
	cmd := c.server.find(args[0])
	if cmd == nil {
		return nil, unknownCommand(args[0])
	}
	if err := cmd.checkArity(args); err != nil {
		return nil, err
	}
	if err := c.permit(cmd, args[1:]); err != nil {
		return nil, err
	}
	if cmd.keys.first == 0 {
		return cmd, nil
	}
	last := cmd.keys.last
	if last < 0 {
		last += len(args)
	}
	for at := cmd.keys.first; at <= last; at += cmd.keys.step {
		if len(args[at]) > keyspace.MaxKeyBytes {
			return nil, redisError("ERR a key has at most 64 KiB")
		}
	}
	return cmd, nil
}

func (cmd *command) checkArity(args [][]byte) error {
	name, arity := cmd.name, cmd.arity
	if cmd.subcommands != nil && len(args) > 1 {
		subcommand := strings.ToLower(shown(args[1]))
		name, arity = name+"|"+subcommand, cmd.subcommands[subcommand]
		if arity == 0 {
			known := strings.Join(slices.Sorted(maps.Keys(cmd.subcommands)), ", ")
			return redisError(fmt.Sprintf("ERR unknown subcommand '%s'. Here %s has only %s", shown(args[1]), strings.ToUpper(cmd.name), strings.ToUpper(known)))
		}
	}
	if arity > 0 && len(args) != arity || len(args) < -arity {
		return wrongArity(name)
	}
	return nil
}

func unknownCommand(name []byte) error {
	advice := "uniques has only Redis's commands for counting: sketches, bits, strings and sets. Keep other data in Redis; COMMAND LIST names all that are here"
	for _, scripting := range []string{"eval", "evalsha", "eval_ro", "evalsha_ro", "script", "fcall", "fcall_ro", "function"} {
		if is(name, scripting) {
			advice = "uniques runs no scripts. To check and mark in one step use UQ.UNSEEN or UQ.ALLOW, and to make a write safe to repeat use UQ.ONCE"
		}
	}
	return redisError(fmt.Sprintf("ERR unknown command '%s': %s", shown(name), advice))
}

const errNoKeys = redisError("ERR this server's store is Redis, so it keeps no keys of its own: it takes the UQ. commands, " +
	"and PFADD, SADD and SETBIT on the keys of a stream's feed. Send other commands to Redis")

// run gives exactly one reply.
func (c *conn) run(cmd *command, args [][]byte) {
	cmd.calls.Add(1)
	start := len(c.out)
	var err error
	switch {
	case cmd.uses == usesConnection:
		err = cmd.run(c, args)
	case cmd.uses == usesEngine:
		err = c.runOnEngine(cmd, args)
	case c.server.keys.HoldsKeys():
		err = c.keys.Do(cmd.effect, func() error { return cmd.run(c, args) })
	case cmd.feedOnly != nil && c.keys.Feeds(args[0]):
		err = c.keys.Do(cmd.effect, func() error { return cmd.feedOnly(c, args) })
	default:
		err = errNoKeys
	}
	if err != nil && !c.isClosing {
		c.out = c.out[:start]
		c.fail(err)
	}
}

func (c *conn) fail(err error) {
	text, isOurs := wordError(err)
	if isOurs {
		c.server.Log.Error("a Redis command failed", "error", err)
	}
	c.server.metrics.failures.Inc()
	c.failure(text)
}

func integerOf(arg []byte) (int64, error) {
	n, ok := parseInteger(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}
