package resp

import "math"

// timeForm is how a command gives a time.
type timeForm struct {
	unitMillis int64
	isFromNow  bool
}

var (
	inSeconds, inMillis = timeForm{1000, true}, timeForm{1, true}
	atSecond, atMilli   = timeForm{1000, false}, timeForm{1, false}
)

func invalidExpiry(name string) error {
	return redisError("ERR invalid expire time in '" + name + "' command")
}

// timeOf returns Unix milliseconds. It refuses a number below the least, in the name of a command.
func (c *conn) timeOf(arg []byte, form timeForm, least int64, name string) (int64, error) {
	n, err := integerOf(arg)
	if err != nil {
		return 0, err
	}
	var base int64
	if form.isFromNow {
		base = c.keys.Now()
	}
	if n < least || n > (math.MaxInt64-base)/form.unitMillis {
		return 0, invalidExpiry(name)
	}
	return base + n*form.unitMillis, nil
}

func expire(name string, form timeForm) handler {
	return func(c *conn, args [][]byte) error {
		var ifNone, ifAny, ifLater, ifEarlier bool
		for _, option := range args[2:] {
			switch {
			case is(option, "nx"):
				ifNone = true
			case is(option, "xx"):
				ifAny = true
			case is(option, "gt"):
				ifLater = true
			case is(option, "lt"):
				ifEarlier = true
			default:
				return redisError("ERR Unsupported option " + shown(option))
			}
		}
		if ifNone && (ifAny || ifLater || ifEarlier) {
			return redisError("ERR NX and XX, GT or LT options at the same time are not compatible")
		}
		if ifLater && ifEarlier {
			return redisError("ERR GT and LT options at the same time are not compatible")
		}
		at, err := c.timeOf(args[1], form, math.MinInt64/form.unitMillis, name)
		if err != nil {
			return err
		}
		key := args[0]
		old := c.keys.ExpiresAt(key)
		hasOne := old != 0
		isRefused := !c.keys.Exists(key) || ifNone && hasOne || ifAny && !hasOne || ifLater && (!hasOne || at <= old) || ifEarlier && hasOne && at >= old
		c.boolean(!isRefused)
		switch {
		case isRefused:
		case at <= c.keys.Now():
			c.keys.Delete(key)
		default:
			c.keys.SetExpiry(key, at)
		}
		return nil
	}
}

func timeToLive(form timeForm) handler {
	return func(c *conn, args [][]byte) error {
		switch at := c.keys.ExpiresAt(args[0]); {
		case !c.keys.Exists(args[0]):
			c.integer(-2)
		case at == 0:
			c.integer(-1)
		default:
			c.integer((at - c.keys.Now() + form.unitMillis/2) / form.unitMillis)
		}
		return nil
	}
}

func (c *conn) persist(args [][]byte) error {
	hasOne := c.keys.ExpiresAt(args[0]) != 0
	if hasOne {
		c.keys.SetExpiry(args[0], 0)
	}
	c.boolean(hasOne)
	return nil
}
