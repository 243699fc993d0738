package resp

func (c *conn) pfadd(args [][]byte) error {
	changed, err := c.keys.AddToSketch(args[0], args[1:])
	if err != nil {
		return err
	}
	c.keys.Feed(args[0], args[1:], false)
	c.boolean(changed)
	return nil
}

func (c *conn) pfcount(keys [][]byte) error {
	count, err := c.keys.CountSketches(keys)
	c.integer(count)
	return err
}

func (c *conn) pfmerge(keys [][]byte) error {
	c.ok()
	return c.keys.MergeSketches(keys)
}
