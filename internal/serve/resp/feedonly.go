package resp

// On a store that holds no keys, a write to a feed's key is only an event.
// Each gets the reply that Redis gives when the id is new.

func (c *conn) feedPfadd(args [][]byte) error {
	c.keys.Feed(args[0], args[1:], false)
	c.boolean(true)
	return nil
}

func (c *conn) feedSadd(args [][]byte) error {
	c.keys.Feed(args[0], args[1:], false)
	c.integer(int64(len(args) - 1))
	return nil
}

func (c *conn) feedSetbit(args [][]byte) error {
	_, on, err := parseSetbit(args)
	if on {
		c.keys.Feed(args[0], args[1:2], true)
	}
	c.boolean(false)
	return err
}

// feedExpire does nothing, since the stream's own settings say how long it keeps a period.
func (c *conn) feedExpire(args [][]byte) error {
	_, err := integerOf(args[1])
	c.boolean(true)
	return err
}
