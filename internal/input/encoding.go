package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/unpack"
)

// charset is how a file spells its text.
type charset struct {
	mark     string            // its byte-order mark
	encoding encoding.Encoding // nil for UTF-8
	// lossy means that U+FFFD in the decoded text stands for bytes that could not be decoded.
	lossy bool
}

var markedCharsets = []charset{
	{mark: "\xef\xbb\xbf"},
	{mark: "\xff\xfe\x00\x00", encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{mark: "\x00\x00\xfe\xff", encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{mark: "\xff\xfe", encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{mark: "\xfe\xff", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// CheckEncoding refuses the name of an unknown encoding.
func CheckEncoding(name string) error {
	_, err := namedCharset(name)
	return err
}

func namedCharset(name string) (charset, error) {
	if name == "" {
		return charset{}, nil
	}
	aliases := strings.NewReplacer("cp936", "gbk", "cp950", "big5", "cp932", "shift_jis", "cp949", "euc-kr",
		"latin-1", "latin1", "utf16", "utf-16", "utf-8-sig", "utf-8", "-le", "le", "-be", "be")
	found, err := htmlindex.Get(aliases.Replace(strings.ToLower(name)))
	if err != nil || found == encoding.Replacement {
		return charset{}, fmt.Errorf("unknown encoding %q: want one such as utf-8, utf-16le, gbk, big5, shift_jis or windows-1252", name)
	}
	if found == unicode.UTF8 {
		return charset{}, nil
	}
	return charset{encoding: found, lossy: true}, nil
}

// takeMark removes a byte-order mark, and returns the charset that it proves.
func takeMark(r *bufio.Reader) (charset, bool) {
	for _, marked := range markedCharsets {
		if unpack.HasMagic(r, marked.mark) {
			_, _ = r.Discard(len(marked.mark)) // they are in the buffer
			return marked, true
		}
	}
	return charset{}, false
}

// isWide reports whether even ASCII takes several bytes.
func (c charset) isWide() bool {
	if c.encoding == nil {
		return false
	}
	letter, _ := c.encoding.NewEncoder().String("a") // every encoding has it
	return len(letter) > 1
}

func (c charset) decode(r io.Reader) io.Reader {
	if c.encoding == nil {
		return r
	}
	return transform.NewReader(r, c.encoding.NewDecoder())
}

// usesCR reports whether lines end in a bare CR, as on the old Mac OS.
func usesCR(sample []byte) bool {
	pairs := bytes.Count(sample, []byte("\r\n"))
	return bytes.Count(sample, []byte("\r"))-pairs > bytes.Count(sample, []byte("\n"))
}

// swapLineEnds exchanges CR and LF. Parsers then know only LF, and a second swap restores the bytes.
func swapLineEnds(text []byte) {
	for i, c := range text {
		if c == '\r' || c == '\n' {
			text[i] = c ^ '\r' ^ '\n'
		}
	}
}

// checkText refuses a sample that is not text.
func checkText(sample []byte) error {
	if advice := unpack.ForeignFormat(sample); advice != "" {
		return errors.New("this is " + advice)
	}
	var controls int
	var zerosAt [2]int
	for i, c := range sample {
		if c == 0 {
			zerosAt[i%2]++
		}
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	zeros := zerosAt[0] + zerosAt[1]
	switch {
	case zeros > 1 && zeros*4 > len(sample) && min(zerosAt[0], zerosAt[1]) == 0:
		return errors.New("this looks like UTF-16 with no byte-order mark; pass --encoding utf-16le or utf-16be")
	// About a tenth of random bytes are control characters.
	case zeros*10 > len(sample) || controls*25 > len(sample) && !record.IsUTF8(sample):
		return errors.New("this is binary data, not text; for 8-byte integers pass --format int64be or int64le")
	}
	return nil
}
