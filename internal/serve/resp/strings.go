package resp

import (
	"math"
	"strconv"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// textRange replies with a string's bytes from one offset up to another.
func (c *conn) textRange(t keyspace.Text, from, to int64) error {
	if err := c.reserve(int(to - from)); err != nil {
		return err
	}
	c.line('$', to-from)
	c.out = append(t.AppendRange(c.out, from, to), '\r', '\n')
	return nil
}

func (c *conn) get(args [][]byte) error {
	t, err := c.keys.Text(args[0])
	if err != nil {
		return err
	}
	if !t.Exists() {
		c.null()
		return nil
	}
	return c.textRange(t, 0, t.Len())
}

func (c *conn) mget(keys [][]byte) error {
	c.array(len(keys))
	for i, key := range keys {
		if c.keys.Type(key) != keyspace.TypeString {
			c.null()
		} else if err := c.get(keys[i:]); err != nil {
			return err
		}
	}
	return nil
}

// setOptions are those of SET.
type setOptions struct {
	ifAbsent, ifPresent, returnsOld, keepsExpiry bool
	expiry                                       []byte
	form                                         timeForm
}

func expiryFormOf(option []byte) (timeForm, bool) {
	switch {
	case is(option, "ex"):
		return inSeconds, true
	case is(option, "px"):
		return inMillis, true
	case is(option, "exat"):
		return atSecond, true
	}
	return atMilli, is(option, "pxat")
}

func parseSetOptions(args [][]byte) (o setOptions, err error) {
	for ; len(args) > 0; args = args[1:] {
		form, isExpiry := expiryFormOf(args[0])
		switch {
		case is(args[0], "nx") && !o.ifPresent:
			o.ifAbsent = true
		case is(args[0], "xx") && !o.ifAbsent:
			o.ifPresent = true
		case is(args[0], "get"):
			o.returnsOld = true
		case is(args[0], "keepttl") && o.expiry == nil:
			o.keepsExpiry = true
		case isExpiry && len(args) > 1 && !o.keepsExpiry && (o.expiry == nil || o.form == form):
			args = args[1:]
			o.expiry, o.form = args[0], form
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

func (c *conn) set(args [][]byte) error {
	o, err := parseSetOptions(args[2:])
	if err != nil {
		return err
	}
	return c.setWith("set", args[0], args[1], o)
}

func (c *conn) setWith(name string, key, text []byte, o setOptions) (err error) {
	var expiresAt int64
	if o.expiry != nil {
		if expiresAt, err = c.timeOf(o.expiry, o.form, 1, name); err != nil {
			return err
		}
	}
	if o.keepsExpiry {
		expiresAt = c.keys.ExpiresAt(key)
	}
	exists := c.keys.Exists(key)
	isRefused := o.ifAbsent && exists || o.ifPresent && !exists
	switch {
	case o.returnsOld:
		err = c.get([][]byte{key})
	case isRefused:
		c.null()
	default:
		c.ok()
	}
	if err == nil && !isRefused {
		c.keys.SetString(key, text, expiresAt)
	}
	return err
}

func setex(name string, form timeForm) handler {
	return func(c *conn, args [][]byte) error {
		return c.setWith(name, args[0], args[2], setOptions{expiry: args[1], form: form})
	}
}

func (c *conn) getset(args [][]byte) error {
	return c.setWith("getset", args[0], args[1], setOptions{returnsOld: true})
}

func (c *conn) setnx(args [][]byte) error {
	isNew := !c.keys.Exists(args[0])
	if isNew {
		c.keys.SetString(args[0], args[1], 0)
	}
	c.boolean(isNew)
	return nil
}

func (c *conn) getdel(args [][]byte) error {
	err := c.get(args)
	if err == nil {
		c.keys.Delete(args[0])
	}
	return err
}

func (c *conn) mset(args [][]byte) error {
	if len(args)%2 != 0 {
		return wrongArity("mset")
	}
	for ; len(args) > 0; args = args[2:] {
		c.keys.SetString(args[0], args[1], 0)
	}
	c.ok()
	return nil
}

func (c *conn) append(args [][]byte) error {
	t, err := c.keys.Text(args[0])
	if err != nil {
		return err
	}
	length, err := c.keys.SetRange(args[0], t.Len(), args[1])
	c.integer(length)
	return err
}

func (c *conn) strlen(args [][]byte) error {
	t, err := c.keys.Text(args[0])
	if err == nil {
		c.integer(t.Len())
	}
	return err
}

// clampRange reads a first and a last place as Redis does, where -1 is the end. It returns from and up to, which may be equal.
func clampRange(first, last, length int64) (from, to int64) {
	if first < 0 {
		first = max(first+length, 0)
	}
	if last < 0 {
		last = max(last+length, 0)
	}
	last = min(last, length-1)
	if first > last {
		return 0, 0
	}
	return first, last + 1
}

func parseRange(args [][]byte) (first, last int64, err error) {
	if first, err = integerOf(args[0]); err != nil {
		return 0, 0, err
	}
	last, err = integerOf(args[1])
	return first, last, err
}

// isBackwards tells the ranges that clamping would otherwise turn into the first place.
func isBackwards(first, last int64) bool { return first < 0 && last < first }

func (c *conn) getrange(args [][]byte) error {
	first, last, err := parseRange(args[1:])
	if err != nil {
		return err
	}
	t, err := c.keys.Text(args[0])
	if err != nil {
		return err
	}
	from, to := clampRange(first, last, t.Len())
	if isBackwards(first, last) {
		to = from
	}
	return c.textRange(t, from, to)
}

func (c *conn) setrange(args [][]byte) error {
	offset, err := integerOf(args[1])
	if err != nil {
		return err
	}
	if offset < 0 {
		return redisError("ERR offset is out of range")
	}
	if len(args[2]) == 0 {
		return c.strlen(args)
	}
	length, err := c.keys.SetRange(args[0], offset, args[2])
	c.integer(length)
	return err
}

// increment is INCR and INCRBY with the sign 1, and DECR and DECRBY with -1.
func increment(sign int64) handler {
	return func(c *conn, args [][]byte) (err error) {
		step := int64(1)
		if len(args) > 1 {
			if step, err = integerOf(args[1]); err != nil {
				return err
			}
		}
		if sign < 0 && step == math.MinInt64 {
			return redisError("ERR decrement would overflow")
		}
		t, err := c.keys.Text(args[0])
		if err != nil {
			return err
		}
		var digits [24]byte
		var old int64
		if t.Exists() {
			if old, err = integerOf(t.AppendRange(digits[:0], 0, min(t.Len(), int64(len(digits))))); err != nil {
				return err
			}
		}
		sum := old + sign*step
		if (sum > old) != (sign*step > 0) {
			return redisError("ERR increment or decrement would overflow")
		}
		c.keys.SetString(args[0], strconv.AppendInt(digits[:0], sum, 10), c.keys.ExpiresAt(args[0]))
		c.integer(sum)
		return nil
	}
}
