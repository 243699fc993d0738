package resp

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// transaction is the commands between MULTI and EXEC.
type transaction struct {
	isOpen      bool
	isAborted   bool // since a command could not be queued
	queue       []queued
	queuedBytes int
}

type queued struct {
	cmd  *command
	args [][]byte
}

func (c *conn) multi([][]byte) error {
	if c.isOpen {
		return redisError("ERR MULTI calls can not be nested")
	}
	c.isOpen = true
	c.ok()
	return nil
}

func (c *conn) enqueue(cmd *command, args [][]byte) error {
	if cmd.uses == usesEngine {
		return redisError("ERR a UQ. command is a write of its own, and cannot be part of a MULTI; send it in a plain pipeline")
	}
	if !c.isAborted {
		size := 64
		for _, arg := range args {
			size += 32 + len(arg)
		}
		if err := c.held.growTo(c.memoryBytes() + size); err != nil {
			return err
		}
		own := make([][]byte, len(args))
		for i, arg := range args {
			own[i] = bytes.Clone(arg)
		}
		c.queue = append(c.queue, queued{cmd, own})
		c.queuedBytes += size
	}
	c.status("QUEUED")
	return nil
}

func (c *conn) exec([][]byte) error {
	if !c.isOpen {
		return redisError("ERR EXEC without MULTI")
	}
	t := c.transaction
	c.transaction = transaction{}
	return c.keys.Do(keyspace.Frees, func() error {
		hasChanged := c.keys.Unwatch()
		switch {
		case t.isAborted:
			return redisError("EXECABORT Transaction discarded because of previous errors.")
		case hasChanged:
			c.nullOf('*')
			return nil
		}
		c.array(len(t.queue))
		c.keys.Transaction(func() {
			for _, q := range t.queue {
				c.run(q.cmd, q.args)
			}
		})
		return nil
	})
}

func (c *conn) discard([][]byte) error {
	if !c.isOpen {
		return redisError("ERR DISCARD without MULTI")
	}
	c.transaction = transaction{}
	return c.unwatch(nil)
}

func (c *conn) watch(keys [][]byte) error {
	if c.isOpen {
		return redisError("ERR WATCH inside MULTI is not allowed")
	}
	for _, key := range keys {
		if err := c.keys.Watch(key); err != nil {
			return err
		}
	}
	c.ok()
	return nil
}

func (c *conn) unwatch([][]byte) error {
	c.ok()
	return c.forgetWatched()
}

func (c *conn) forgetWatched() error {
	return c.keys.Do(keyspace.Reads, func() error {
		c.keys.Unwatch()
		return nil
	})
}
