package resp

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

// limits bound a command. A length past them is refused as soon as it is read, and memory is only ever taken for bytes that have come.
type limits struct{ arguments, argumentBytes int64 }

var (
	usualLimits    = limits{1 << 20, keyspace.MaxStringBytes}
	strangerLimits = limits{10, 16 << 10} // before AUTH
)

const (
	maxLineBytes    = 64 << 10
	maxCommandBytes = keyspace.MaxStringBytes + 1<<20
)

// errHTTP ends a connection with no reply. A web page can make a browser send HTTP to any port, with commands in its body.
var errHTTP = errors.New("it speaks HTTP")

func protocolError(what string) error { return redisError("ERR Protocol error: " + what) }

// reader cuts commands out of the bytes that a client has sent. A command is an array of strings with their
// lengths, such as "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n", or else a line of words, which is called inline.
type reader struct {
	buffer []byte
	start  int // of the command being read

	// These let a command that has come only in part be read on from where it stopped. Places count from start.
	at      int
	missing int
	spans   []span
	// wanted is the length that the command is known to reach.
	wanted int

	args [][]byte
}

type span struct{ from, to int32 }

// unread returns the bytes of the next command that have come.
func (r *reader) unread() []byte { return r.buffer[r.start:] }

func (r *reader) memoryBytes() int { return cap(r.buffer) + 8*cap(r.spans) + 24*cap(r.args) }

// moveTo puts the unread bytes at the start of a buffer, which may be the one in use.
func (r *reader) moveTo(buffer []byte) {
	r.buffer, r.start = append(buffer[:0], r.unread()...), 0
}

// next returns a command, which is valid until the buffer changes, or nil if more bytes must come first.
func (r *reader) next(l limits) ([][]byte, error) {
	for len(r.unread()) > 0 {
		read := r.readArray
		if r.buffer[r.start] != '*' {
			read = r.readInline
		}
		r.args = r.args[:0]
		isWhole, err := read(l)
		if !isWhole || err != nil {
			return nil, err
		}
		r.start += r.at
		r.at, r.wanted, r.spans = 0, 0, r.spans[:0]
		if len(r.args) > 0 {
			return r.args, nil
		}
	}
	return nil, nil
}

func (r *reader) readArray(l limits) (isWhole bool, err error) {
	text := r.unread()
	if r.at == 0 {
		count, size := readLength(text)
		if size == 0 {
			return false, nil
		}
		if size < 0 || count > l.arguments {
			return false, protocolError("invalid multibulk length")
		}
		r.at, r.missing = size, int(max(count, 0))
	}
	for ; r.missing > 0; r.missing-- {
		if r.at == len(text) {
			return false, nil
		}
		if text[r.at] != '$' {
			return false, protocolError("expected '$', got " + strconv.QuoteRuneToASCII(rune(text[r.at])))
		}
		length, size := readLength(text[r.at:])
		if size == 0 {
			return false, nil
		}
		if size < 0 || length < 0 || length > l.argumentBytes || int64(r.at)+length > maxCommandBytes {
			return false, protocolError("invalid bulk length")
		}
		end := r.at + size + int(length)
		r.wanted = end + 2
		if r.wanted > len(text) {
			return false, nil
		}
		if text[end] != '\r' || text[end+1] != '\n' {
			return false, protocolError("a string is longer than its length says")
		}
		r.spans = append(r.spans, span{int32(r.at + size), int32(end)})
		r.at = r.wanted
	}
	for _, s := range r.spans {
		r.args = append(r.args, text[s.from:s.to:s.to])
	}
	return true, nil
}

// readLength reads a line such as "$12\r\n". Its size is 0 if the line is not whole yet, and -1 if it is no number.
func readLength(text []byte) (length int64, size int) {
	const longest = 22
	for end := 1; end+1 < len(text); end++ {
		if text[end] != '\r' && end < longest {
			continue
		}
		length, ok := parseInteger(text[1:end])
		if !ok || text[end] != '\r' || text[end+1] != '\n' {
			return 0, -1
		}
		return length, end + 2
	}
	return 0, 0
}

// parseInteger takes only the one way in which a program prints a number, as Redis does: no plus, space or leading zero.
func parseInteger(text []byte) (int64, bool) {
	isNegative := len(text) > 1 && text[0] == '-'
	if isNegative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 19 || text[0] == '0' && (isNegative || len(text) > 1) {
		return 0, false
	}
	var n uint64
	for _, digit := range text {
		if digit-'0' > 9 {
			return 0, false
		}
		n = 10*n + uint64(digit-'0')
	}
	if isNegative {
		return int64(-n), n <= math.MaxInt64+1
	}
	return int64(n), n <= math.MaxInt64
}

func (r *reader) readInline(limits) (isWhole bool, err error) {
	text := r.unread()
	length := bytes.IndexByte(text[r.at:min(len(text), maxLineBytes)], '\n')
	if length < 0 && len(text) >= maxLineBytes {
		return false, protocolError("too big inline request")
	}
	if length < 0 {
		r.at = len(text)
		return false, nil
	}
	r.at += length + 1
	line := bytes.TrimRight(text[:r.at], spaces)
	if isHTTP(line) {
		return false, errHTTP
	}
	for line = bytes.TrimLeft(line, spaces); len(line) > 0; line = bytes.TrimLeft(line, spaces) {
		var word []byte
		if word, line, err = cutWord(line); err != nil {
			return false, err
		}
		r.args = append(r.args, word)
	}
	return true, nil
}

const spaces = " \t\r\n\v\f"

func isHTTP(line []byte) bool {
	first, _, _ := bytes.Cut(line, []byte(" "))
	last := line[bytes.LastIndexByte(line, ' ')+1:]
	return is(first, "post") || is(first, "host:") || bytes.Count(line, []byte(" ")) == 2 && bytes.HasPrefix(last, []byte("HTTP/"))
}

// cutWord reads a word of an inline command. Double quotes allow escapes such as \n and \x41, and single ones only \'.
func cutWord(line []byte) (word, rest []byte, err error) {
	open := bytes.IndexAny(line, spaces+`"'`)
	if open < 0 {
		return line, nil, nil
	}
	quote := line[open]
	if quote != '"' && quote != '\'' {
		return line[:open], line[open:], nil
	}
	word = bytes.Clone(line[:open])
	for rest = line[open+1:]; len(rest) > 0 && rest[0] != quote; {
		b, size := rest[0], 1
		if b == '\\' && len(rest) > 1 && (quote == '"' || rest[1] == quote) {
			b, size = unescape(rest)
		}
		word, rest = append(word, b), rest[size:]
	}
	if len(rest) == 0 || len(rest) > 1 && bytes.IndexByte([]byte(spaces), rest[1]) < 0 {
		return nil, nil, protocolError("unbalanced quotes in request")
	}
	return word, rest[1:], nil
}

func unescape(text []byte) (b byte, size int) {
	if text[1] == 'x' && len(text) >= 4 {
		if code, err := strconv.ParseUint(string(text[2:4]), 16, 8); err == nil {
			return byte(code), 4
		}
	}
	if at := bytes.IndexByte([]byte("nrtba"), text[1]); at >= 0 {
		return "\n\r\t\b\a"[at], 2
	}
	return text[1], 2
}

// is reports whether an argument is a word, which is given in lower case.
func is(arg []byte, word string) bool {
	return len(arg) == len(word) && bytes.EqualFold(arg, []byte(word))
}
