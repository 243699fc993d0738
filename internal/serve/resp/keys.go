package resp

import (
	"strconv"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// countKeys replies with the number of keys for which something is true.
func countKeys(holds func(*keyspace.Session, []byte) bool) handler {
	return func(c *conn, keys [][]byte) error {
		var count int64
		for _, key := range keys {
			if holds(c.keys, key) {
				count++
			}
		}
		c.integer(count)
		return nil
	}
}

func (c *conn) typeOf(args [][]byte) error {
	c.status(c.keys.Type(args[0]))
	return nil
}

func (c *conn) rename(args [][]byte) error {
	if !c.keys.Rename(args[0], args[1]) {
		return redisError("ERR no such key")
	}
	c.ok()
	return nil
}

func (c *conn) listKeys(args [][]byte) error {
	pattern, keys := string(args[0]), c.beginListing()
	c.keys.EachKey(func(key string) bool { return !matches(pattern, key) || keys.add([]byte(key)) })
	return keys.end(nil, '*')
}

// scanOptions are those of SCAN and SSCAN.
type scanOptions struct {
	pattern  string
	count    int
	typeName []byte // nil for any
}

func parseCursor(arg []byte) (uint64, error) {
	if n, ok := parseInteger(arg); ok {
		return uint64(n), nil
	}
	cursor, err := strconv.ParseUint(string(arg), 10, 64)
	if err != nil {
		return 0, redisError("ERR invalid cursor")
	}
	return cursor, nil
}

func parseScanOptions(args [][]byte, takesType bool) (scanOptions, error) {
	const maxCount = 10_000 // a count is only a hint, and this bounds how long others wait
	o := scanOptions{pattern: "*", count: 10}
	for ; len(args) > 0; args = args[2:] {
		switch {
		case len(args) < 2:
			return o, errSyntax
		case is(args[0], "match"):
			o.pattern = string(args[1])
		case is(args[0], "type") && takesType:
			o.typeName = args[1]
		case is(args[0], "count"):
			count, err := integerOf(args[1])
			if err != nil {
				return o, err
			}
			if count < 1 {
				return o, errSyntax
			}
			o.count = int(min(count, maxCount))
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

func (c *conn) scan(args [][]byte) error {
	cursor, err := parseCursor(args[0])
	if err != nil {
		return err
	}
	o, err := parseScanOptions(args[1:], true)
	if err != nil {
		return err
	}
	keys := c.beginListing()
	return keys.endScan(c.keys.Scan(cursor, o.count, func(key, typeName string) {
		if matches(o.pattern, key) && (o.typeName == nil || is(o.typeName, typeName)) {
			keys.add([]byte(key))
		}
	}))
}

func (c *conn) dbsize([][]byte) error {
	c.integer(c.keys.Size())
	return nil
}

func (c *conn) flushdb(args [][]byte) error {
	return c.empty(args, c.keys.Database(), c.keys.Database())
}

func (c *conn) flushall(args [][]byte) error { return c.empty(args, 0, keyspace.Databases-1) }

func (c *conn) empty(args [][]byte, first, last int) error {
	if len(args) > 1 || len(args) == 1 && !is(args[0], "sync") && !is(args[0], "async") {
		return errSyntax
	}
	for number := first; number <= last; number++ {
		c.keys.Empty(number)
	}
	c.ok()
	return nil
}

func (c *conn) memory(args [][]byte) error {
	for options := args[2:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "samples") {
			return errSyntax
		}
		samples, err := integerOf(options[1])
		if err != nil {
			return err
		}
		if samples < 0 {
			return errSyntax
		}
	}
	if c.keys.Exists(args[1]) {
		c.integer(c.keys.Bytes(args[1]))
	} else {
		c.null()
	}
	return nil
}
