package resp

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

func (c *conn) sadd(args [][]byte) error {
	added, err := c.keys.AddMembers(args[0], args[1:])
	if err != nil {
		return err
	}
	c.keys.Feed(args[0], args[1:], false)
	c.integer(added)
	return nil
}

func (c *conn) srem(args [][]byte) error {
	removed, err := c.keys.RemoveMembers(args[0], args[1:])
	c.integer(removed)
	return err
}

func (c *conn) sismember(args [][]byte) error {
	set, err := c.keys.Set(args[0])
	if err != nil {
		return err
	}
	for _, member := range args[1:] {
		c.boolean(set.Has(member))
	}
	return nil
}

func (c *conn) smismember(args [][]byte) error {
	c.array(len(args) - 1)
	return c.sismember(args)
}

func (c *conn) scard(args [][]byte) error {
	set, err := c.keys.Set(args[0])
	if err == nil {
		c.integer(set.Len())
	}
	return err
}

// inOrder returns a small set of integers in ascending order, and any other as nil.
// Redis promises no order, but gives those in this one, and programs have come to rely on it.
func inOrder(set keyspace.Set) (members [][]byte) {
	const maxOrdered = 512
	if set.Len() > maxOrdered {
		return nil
	}
	set.Each(func(member []byte) bool {
		if _, ok := parseInteger(member); !ok {
			members = nil
			return false
		}
		members = append(members, bytes.Clone(member))
		return true
	})
	slices.SortFunc(members, func(a, b []byte) int {
		first, _ := parseInteger(a)
		second, _ := parseInteger(b)
		return cmp.Compare(first, second)
	})
	return members
}

func (c *conn) list(members [][]byte, kind byte) error {
	reply := c.beginListing()
	for _, member := range members {
		reply.add(member)
	}
	return reply.end(nil, kind)
}

func (c *conn) smembers(args [][]byte) error {
	set, err := c.keys.Set(args[0])
	if err != nil {
		return err
	}
	if members := inOrder(set); members != nil {
		return c.list(members, c.setKind())
	}
	reply := c.beginListing()
	set.Each(reply.add)
	return reply.end(nil, c.setKind())
}

func (c *conn) sscan(args [][]byte) error {
	cursor, err := parseCursor(args[1])
	if err != nil {
		return err
	}
	set, err := c.keys.Set(args[0])
	if err != nil {
		return err
	}
	o, err := parseScanOptions(args[2:], false)
	if err != nil && set.Len() > 0 {
		return err
	}
	// Redis gives a small set in one reply, whatever the count.
	const smallSet = 512
	if set.Len() <= smallSet {
		o.count = math.MaxInt
	}
	reply := c.beginListing()
	return reply.endScan(set.Scan(cursor, o.count, func(member []byte) {
		if o.pattern == "*" || matches(o.pattern, string(member)) {
			reply.add(member)
		}
	}))
}

// randomMember replies with one member, and returns it. It is nil for a set that is absent.
func (c *conn) randomMember(key []byte) ([][]byte, error) {
	set, err := c.keys.Set(key)
	if err != nil {
		return nil, err
	}
	if set.Len() == 0 {
		c.null()
		return nil, nil
	}
	members := [][]byte{set.Random()}
	return members, c.echo(members)
}

// sample replies with some different members, and returns them.
func (c *conn) sample(key []byte, count int64, kind byte) ([][]byte, error) {
	set, err := c.keys.Set(key)
	if err != nil {
		return nil, err
	}
	// The members are held twice, and this refuses before the first copy is made.
	if err := c.reserve(int(min(count, set.Len()) * (set.Bytes()/max(set.Len(), 1) + 8))); err != nil {
		return nil, err
	}
	members := set.Sample(count)
	return members, c.list(members, kind)
}

func (c *conn) spop(args [][]byte) (err error) {
	var members [][]byte
	switch len(args) {
	case 1:
		members, err = c.randomMember(args[0])
	case 2:
		count, ok := parseInteger(args[1])
		if !ok || count < 0 {
			return redisError("ERR value is out of range, must be positive")
		}
		members, err = c.sample(args[0], count, c.setKind())
	default:
		err = errSyntax
	}
	if err == nil {
		_, err = c.keys.RemoveMembers(args[0], members)
	}
	return err
}

func (c *conn) srandmember(args [][]byte) error {
	const maxRepeats = 1 << 20
	if len(args) > 2 {
		return errSyntax
	}
	if len(args) == 1 {
		_, err := c.randomMember(args[0])
		return err
	}
	count, err := integerOf(args[1])
	switch {
	case err != nil:
		return err
	case count < -maxRepeats:
		return redisError("ERR value is out of range, a negative count may ask for at most 1048576 members")
	case count >= 0:
		_, err = c.sample(args[0], count, '*')
		return err
	}
	set, err := c.keys.Set(args[0])
	if err != nil {
		return err
	}
	reply := c.beginListing()
	for ; count < 0 && set.Len() > 0 && reply.err == nil; count++ {
		reply.add(set.Random())
	}
	return reply.end(nil, '*')
}

func (c *conn) smove(args [][]byte) error {
	from, to, member := args[0], args[1], args[2:]
	source, err := c.keys.Set(from)
	if err == nil && source.Len() > 0 {
		_, err = c.keys.Set(to)
	}
	if err != nil {
		return err
	}
	isMember := source.Has(member[0])
	c.boolean(isMember)
	if !isMember || bytes.Equal(from, to) {
		return nil
	}
	if _, err := c.keys.AddMembers(to, member); err != nil {
		return err
	}
	_, err = c.keys.RemoveMembers(from, member)
	return err
}

func combine(operation keyspace.SetOperation) handler {
	return func(c *conn, keys [][]byte) error {
		reply := c.beginListing()
		if err := c.keys.CombineSets(operation, keys, reply.add); err != nil {
			return err
		}
		return reply.end(nil, c.setKind())
	}
}

func combineAndStore(operation keyspace.SetOperation) handler {
	return func(c *conn, keys [][]byte) error {
		size, err := c.keys.StoreSets(operation, keys[0], keys[1:])
		c.integer(size)
		return err
	}
}

func (c *conn) sintercard(args [][]byte) error {
	count, ok := parseInteger(args[0])
	if !ok || count < 1 {
		return redisError("ERR numkeys should be greater than 0")
	}
	if count >= int64(len(args)) {
		return redisError("ERR Number of keys can't be greater than number of args")
	}
	var size, limit int64
	for options := args[1+count:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "limit") {
			return errSyntax
		}
		limit, ok = parseInteger(options[1])
		if !ok || limit < 0 {
			return redisError("ERR LIMIT can't be negative")
		}
	}
	err := c.keys.CombineSets(keyspace.Intersection, args[1:1+count], func([]byte) bool {
		size++
		return size != limit
	})
	c.integer(size)
	return err
}
