package resp

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// redisError is an error as it is sent. Its first word is its code, which clients act on.
type redisError string

func (e redisError) Error() string { return string(e) }

const (
	errSyntax     = redisError("ERR syntax error")
	errNotInteger = redisError("ERR value is not an integer or out of range")
)

func wrongArity(name string) error {
	return redisError("ERR wrong number of arguments for '" + name + "' command")
}

// shown returns as much of an argument as belongs in an error.
func shown(arg []byte) string { return string(arg[:min(len(arg), 128)]) }

// wordError returns an error with its code. isOurs means that the client has done nothing wrong.
func wordError(err error) (text string, isOurs bool) {
	if known, ok := errors.AsType[redisError](err); ok {
		return string(known), false
	}
	switch {
	case errors.Is(err, keyspace.ErrWrongType):
		return "WRONGTYPE Operation against a key holding the wrong kind of value", false
	case errors.Is(err, keyspace.ErrNotSketch):
		return "WRONGTYPE Key is not a valid HyperLogLog string value.", false
	case errors.Is(err, keyspace.ErrCorruptSketch):
		return "INVALIDOBJ Corrupted HLL object detected", false
	case errors.Is(err, keyspace.ErrTooLong):
		return "ERR string exceeds maximum allowed size (proto-max-bulk-len)", false
	case errors.Is(err, api.ErrFull):
		return "OOM " + err.Error(), false
	case errors.Is(err, api.ErrUnavailable):
		return "TRYAGAIN " + err.Error(), false
	}
	return "ERR " + err.Error(), api.StatusFor(err) >= 500
}

// replies gathers what is to be sent to a client.
type replies struct {
	out   []byte
	resp3 bool
}

func (r *replies) line(kind byte, n int64) {
	r.out = append(strconv.AppendInt(append(r.out, kind), n, 10), '\r', '\n')
}

func (r *replies) status(text string) {
	r.out = append(append(append(r.out, '+'), text...), '\r', '\n')
}

func (r *replies) ok() { r.out = append(r.out, "+OK\r\n"...) }

// failure keeps a client's own text, which an error may repeat, from ending the line.
func (r *replies) failure(text string) {
	text = strings.Map(func(c rune) rune { return max(c, ' ') }, text)
	r.out = append(append(append(r.out, '-'), text...), '\r', '\n')
}

func (r *replies) integer(n int64) { r.line(':', n) }

// boolean is 1 or 0 in both versions, as Redis's commands have it.
func (r *replies) boolean(yes bool) {
	if yes {
		r.out = append(r.out, ":1\r\n"...)
	} else {
		r.out = append(r.out, ":0\r\n"...)
	}
}

func (r *replies) bulk(text []byte) {
	r.line('$', int64(len(text)))
	r.out = append(append(r.out, text...), '\r', '\n')
}

func (r *replies) bulks(texts ...string) {
	for _, text := range texts {
		r.bulk([]byte(text))
	}
}

// verbatim is text for a person to read.
func (r *replies) verbatim(text string) {
	if !r.resp3 {
		r.bulks(text)
		return
	}
	r.line('=', int64(len("txt:")+len(text)))
	r.out = append(r.out, "txt:"+text+"\r\n"...)
}

func (r *replies) null() { r.nullOf('$') }

// nullOf takes the kind of reply that is missing, which version 2 tells apart.
func (r *replies) nullOf(kind byte) {
	if r.resp3 {
		r.out = append(r.out, "_\r\n"...)
	} else {
		r.line(kind, -1)
	}
}

func (r *replies) array(length int) { r.line('*', int64(length)) }

func (r *replies) pairs(length int) {
	if r.resp3 {
		r.line('%', int64(length))
	} else {
		r.array(2 * length)
	}
}

func (r *replies) setKind() byte {
	if r.resp3 {
		return '~'
	}
	return '*'
}

// listing is a reply of strings whose number is known only at the end.
type listing struct {
	c     *conn
	start int
	count int
	err   error
}

func (c *conn) beginListing() *listing { return &listing{c: c, start: len(c.out)} }

// add reports false once the reply has run out of memory.
func (l *listing) add(text []byte) bool {
	if l.err == nil {
		l.err = l.c.reserve(len(text))
	}
	if l.err != nil {
		return false
	}
	l.c.bulk(text)
	l.count++
	return true
}

// end puts the number before the strings, and before that any earlier part of the reply.
func (l *listing) end(before []byte, kind byte) error {
	header := replies{out: before}
	header.line(kind, int64(l.count))
	l.c.out = slices.Insert(l.c.out, l.start, header.out...)
	return l.err
}

// endScan ends the reply of a SCAN or an SSCAN.
func (l *listing) endScan(cursor uint64) error {
	var before replies
	before.array(2)
	before.bulks(strconv.FormatUint(cursor, 10))
	return l.end(before.out, '*')
}
