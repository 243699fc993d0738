package resp

import (
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// redisVersion is the release whose replies ours equal. Clients choose commands by it.
const redisVersion = "7.0.15"

func (c *conn) hello(args [][]byte) error {
	resp3 := c.resp3
	if len(args) > 0 {
		version, ok := parseInteger(args[0])
		if !ok {
			return redisError("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return redisError("NOPROTO unsupported protocol version")
		}
		resp3, args = version == 3, args[1:]
	}
	name := c.name
	for len(args) > 0 {
		var err error
		switch {
		case is(args[0], "auth") && len(args) >= 3:
			err, args = c.signIn(args[1], args[2]), args[3:]
		case is(args[0], "setname") && len(args) >= 2:
			err, args = setLabel(&name, args[1]), args[2:]
		default:
			err = redisError("ERR Syntax error in HELLO option '" + shown(args[0]) + "'")
		}
		if err != nil {
			return err
		}
	}
	if !c.isSignedIn {
		return redisError("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO AUTH <user> <pass> option can be used")
	}
	c.resp3, c.name = resp3, name
	c.pairs(7)
	c.bulks("server", "redis", "version", redisVersion, "proto")
	c.integer(c.protocol())
	c.bulks("id")
	c.integer(c.id)
	c.bulks("mode", "standalone", "role", "master", "modules")
	c.array(0)
	return nil
}

func (c *conn) protocol() int64 {
	if c.resp3 {
		return 3
	}
	return 2
}

// setLabel sets the name of a client or of its library.
func setLabel(label *string, text []byte) error {
	if len(text) > 1<<10 || slices.ContainsFunc(text, func(b byte) bool { return b < '!' || b > '~' }) {
		return redisError("ERR Client names cannot contain spaces, newlines or special characters.")
	}
	*label = string(text)
	return nil
}

func (c *conn) quit([][]byte) error {
	c.isClosing = true
	c.ok()
	return nil
}

func (c *conn) reset([][]byte) error {
	c.transaction, c.resp3, c.name = transaction{}, false, ""
	c.keys.Select(0)
	c.signOut()
	c.status("RESET")
	return c.forgetWatched()
}

func (c *conn) selectDatabase(args [][]byte) error {
	number, err := integerOf(args[0])
	if err != nil {
		return err
	}
	if number < 0 || number >= keyspace.Databases {
		return redisError("ERR DB index is out of range")
	}
	c.keys.Select(int(number))
	c.ok()
	return nil
}

func (c *conn) ping(args [][]byte) error {
	switch len(args) {
	case 0:
		c.status("PONG")
		return nil
	case 1:
		return c.echo(args)
	}
	return wrongArity("ping")
}

func (c *conn) echo(args [][]byte) error {
	err := c.reserve(len(args[0]))
	if err == nil {
		c.bulk(args[0])
	}
	return err
}

func (c *conn) client(args [][]byte) (err error) {
	switch subcommand := args[0]; {
	case is(subcommand, "id"):
		c.integer(c.id)
	case is(subcommand, "getname") && c.name == "":
		c.null()
	case is(subcommand, "getname"):
		c.bulks(c.name)
	case is(subcommand, "setname"):
		c.ok()
		err = setLabel(&c.name, args[1])
	case is(subcommand, "setinfo") && is(args[1], "lib-name"):
		c.ok()
		err = setLabel(&c.library, args[2])
	case is(subcommand, "setinfo") && is(args[1], "lib-ver"):
		c.ok()
		err = setLabel(&c.libraryVersion, args[2])
	case is(subcommand, "no-evict"), is(subcommand, "no-touch"):
		c.ok() // nothing is ever evicted
	case is(subcommand, "info"), is(subcommand, "list"):
		c.verbatim(fmt.Sprintf("id=%d addr=%s laddr=%s name=%s db=%d resp=%d lib-name=%s lib-ver=%s\n",
			c.id, c.socket.RemoteAddr(), c.socket.LocalAddr(), c.name, c.keys.Database(), c.protocol(), c.library, c.libraryVersion))
	default:
		err = errSyntax
	}
	return err
}
