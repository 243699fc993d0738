package resp

import "github.com/uniques-dev/uniques/internal/engine/keyspace"

const (
	maxBits      = 8 * keyspace.MaxStringBytes
	errBitOffset = redisError("ERR bit offset is not an integer or out of range")
)

func parseBitOffset(arg []byte) (int64, error) {
	offset, ok := parseInteger(arg)
	if !ok || offset < 0 || offset >= maxBits {
		return 0, errBitOffset
	}
	return offset, nil
}

func parseSetbit(args [][]byte) (offset int64, on bool, err error) {
	if offset, err = parseBitOffset(args[1]); err != nil {
		return 0, false, err
	}
	if string(args[2]) != "0" && string(args[2]) != "1" {
		return 0, false, redisError("ERR bit is not an integer or out of range")
	}
	return offset, string(args[2]) == "1", nil
}

func (c *conn) setbit(args [][]byte) error {
	offset, on, err := parseSetbit(args)
	if err != nil {
		return err
	}
	was, err := c.keys.SetBit(args[0], offset, on)
	if err == nil && on {
		c.keys.Feed(args[0], args[1:2], true)
	}
	c.boolean(was)
	return err
}

func (c *conn) getbit(args [][]byte) error {
	offset, err := parseBitOffset(args[1])
	if err != nil {
		return err
	}
	t, err := c.keys.Text(args[0])
	if err == nil {
		c.boolean(t.Bit(offset))
	}
	return err
}

// parseUnit returns the bits in the unit of a range. With no argument that is a byte.
func parseUnit(args [][]byte) (int64, error) {
	switch {
	case len(args) == 0 || is(args[0], "byte"):
		return 8, nil
	case is(args[0], "bit"):
		return 1, nil
	}
	return 0, errSyntax
}

func (c *conn) bitcount(args [][]byte) error {
	t, err := c.keys.Text(args[0])
	switch {
	case err != nil:
		return err
	case len(args) == 1 || !t.Exists():
		c.integer(t.CountOnes(0, 8*t.Len()))
		return nil
	case len(args) != 3 && len(args) != 4:
		return errSyntax
	}
	first, last, err := parseRange(args[1:])
	if err != nil {
		return err
	}
	if isBackwards(first, last) {
		c.integer(0)
		return nil
	}
	unit, err := parseUnit(args[3:])
	if err != nil {
		return err
	}
	from, to := clampRange(first, last, 8*t.Len()/unit)
	c.integer(t.CountOnes(from*unit, to*unit))
	return nil
}

func (c *conn) bitpos(args [][]byte) error {
	bit, err := integerOf(args[1])
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return redisError("ERR The bit argument must be 1 or 0.")
	}
	t, err := c.keys.Text(args[0])
	switch {
	case err != nil:
		return err
	case !t.Exists():
		c.integer(-bit) // it is all zeros, so the first 0 is at 0 and there is no 1
		return nil
	case len(args) > 5:
		return errSyntax
	}
	first, last, hasLast := int64(0), int64(-1), len(args) > 3
	if len(args) > 2 {
		if first, err = integerOf(args[2]); err != nil {
			return err
		}
	}
	unit, err := parseUnit(args[min(4, len(args)):])
	if err == nil && hasLast {
		last, err = integerOf(args[3])
	}
	if err != nil {
		return err
	}
	from, to := clampRange(first, last, 8*t.Len()/unit)
	found := t.Find(bit == 1, from*unit, to*unit)
	if found < 0 && bit == 0 && !hasLast && from < to {
		found = to * unit // with no end given, zeros follow the string
	}
	c.integer(found)
	return nil
}

func (c *conn) bitop(args [][]byte) error {
	var operation keyspace.BitOperation
	switch {
	case is(args[0], "and"):
		operation = keyspace.And
	case is(args[0], "or"):
		operation = keyspace.Or
	case is(args[0], "xor"):
		operation = keyspace.Xor
	case !is(args[0], "not"):
		return errSyntax
	case len(args) != 3:
		return redisError("ERR BITOP NOT must be called with a single source key.")
	default:
		operation = keyspace.Not
	}
	length, err := c.keys.CombineBits(operation, args[1], args[2:])
	c.integer(length)
	return err
}
