package resp

import (
	"bytes"
	"math"
)

// field is an integer of some bits in a string, with its highest bit first.
type field struct {
	offset, width int64
	isSigned      bool
}

type fieldAction uint8

const (
	getField fieldAction = iota
	setField
	incrementField
)

// overflow is what becomes of a number that does not fit its field.
type overflow uint8

const (
	wraps overflow = iota
	saturates
	fails
)

// fieldStep is one subcommand of BITFIELD.
type fieldStep struct {
	field
	action   fieldAction
	number   int64
	overflow overflow
}

func parseField(kind, offset []byte) (f field, err error) {
	f.isSigned = bytes.HasPrefix(kind, []byte("i"))
	var ok bool
	if f.isSigned || bytes.HasPrefix(kind, []byte("u")) {
		f.width, ok = parseInteger(kind[1:])
	}
	if !ok || f.width < 1 || f.width > 64 || f.width == 64 && !f.isSigned {
		return f, redisError("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	offset, countsFields := bytes.CutPrefix(offset, []byte("#"))
	f.offset, err = parseBitOffset(offset)
	if countsFields {
		f.offset *= f.width
	}
	if f.offset >= maxBits {
		return f, errBitOffset
	}
	return f, err
}

func parseOverflow(arg []byte) (overflow, error) {
	switch {
	case is(arg, "wrap"):
		return wraps, nil
	case is(arg, "sat"):
		return saturates, nil
	case is(arg, "fail"):
		return fails, nil
	}
	return 0, redisError("ERR Invalid OVERFLOW type specified")
}

func parseFieldSteps(args [][]byte) (steps []fieldStep, err error) {
	var step fieldStep
	for len(args) > 0 {
		size := 4
		switch {
		case is(args[0], "overflow") && len(args) >= 2:
			if step.overflow, err = parseOverflow(args[1]); err != nil {
				return nil, err
			}
			args = args[2:]
			continue
		case is(args[0], "get") && len(args) >= 3:
			step.action, size = getField, 3
		case is(args[0], "set") && len(args) >= 4:
			step.action = setField
		case is(args[0], "incrby") && len(args) >= 4:
			step.action = incrementField
		default:
			return nil, errSyntax
		}
		step.field, err = parseField(args[1], args[2])
		if err == nil && step.action != getField {
			step.number, err = integerOf(args[3])
		}
		if err != nil {
			return nil, err
		}
		steps, args = append(steps, step), args[size:]
	}
	return steps, nil
}

// end returns the length of the shortest string that holds the field.
func (f field) end() int64 { return (f.offset + f.width + 7) / 8 }

// wrap keeps the low bits of a number.
func (f field) wrap(n int64) int64 {
	unused := 64 - f.width
	if f.isSigned {
		return n << unused >> unused
	}
	return int64(uint64(n) << unused >> unused)
}

// read and write take the bytes that the field lies in.
func (f field) read(span []byte) (n int64) {
	for at := f.offset % 8; at < f.offset%8+f.width; at++ {
		n = n<<1 | int64(span[at/8]>>(7-at%8)&1)
	}
	return f.wrap(n)
}

func (f field) write(span []byte, n int64) {
	for at := f.offset%8 + f.width - 1; at >= f.offset%8; at-- {
		span[at/8] = span[at/8]&^(0x80>>(at%8)) | byte(n&1)<<(7-at%8)
		n >>= 1
	}
}

// apply returns a field's new number, or false if the step fails.
func (s fieldStep) apply(old int64) (int64, bool) {
	if s.action == setField {
		old = 0
	}
	sum := old + s.number
	if s.wrap(sum) == sum && (sum > old) == (s.number > 0) {
		return sum, true
	}
	if s.overflow != saturates {
		return s.wrap(sum), s.overflow == wraps
	}
	highest, lowest := int64(math.MaxInt64)>>(64-s.width), int64(math.MinInt64)>>(64-s.width)
	if !s.isSigned {
		highest, lowest = 2*highest+1, 0
	}
	// Redis reads a negative number that is set in an unsigned field as a huge one.
	if s.number > 0 || s.action == setField && !s.isSigned {
		return highest, true
	}
	return lowest, true
}

func bitfield(mayWrite bool) handler {
	return func(c *conn, args [][]byte) error {
		key := args[0]
		steps, err := parseFieldSteps(args[1:])
		if err != nil {
			return err
		}
		var length int64
		for _, step := range steps {
			if step.action != getField {
				length = max(length, step.end())
			}
		}
		switch {
		case length == 0:
			_, err = c.keys.Text(key)
		case mayWrite:
			err = c.keys.Grow(key, length)
		default:
			err = redisError("ERR BITFIELD_RO only supports the GET subcommand")
		}
		c.array(len(steps))
		for i := 0; i < len(steps) && err == nil; i++ {
			err = c.runFieldStep(key, steps[i])
		}
		return err
	}
}

func (c *conn) runFieldStep(key []byte, step fieldStep) error {
	t, err := c.keys.Text(key)
	if err != nil {
		return err
	}
	span := t.AppendRange(make([]byte, 0, 9), step.offset/8, step.end())
	old := step.read(span)
	if step.action == getField {
		c.integer(old)
		return nil
	}
	next, ok := step.apply(old)
	switch {
	case !ok:
		c.null()
		return nil
	case step.action == setField:
		c.integer(old)
	default:
		c.integer(next)
	}
	if next != old {
		step.write(span, next)
		_, err = c.keys.SetRange(key, step.offset/8, span)
	}
	return err
}
