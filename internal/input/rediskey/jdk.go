package rediskey

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Java's serialization starts with a magic number and a version. Then comes a letter for the type:
//
//	't' | length (2) | modified UTF-8                                  a String
//	's' | 'r' | length (2) | class name | its fields' types | values   any other object
//
// Modified UTF-8 spells each UTF-16 unit by itself, so an emoji takes six bytes, and NUL takes two.
const (
	jdkMagic  = "\xac\xed\x00\x05"
	jdkString = jdkMagic + "t"
	jdkObject = jdkMagic + "sr"

	// afterType is what follows the type of a boxed number's one field: its name, and the class Number.
	afterType = "\x00\x05valuexr\x00\x10java.lang.Number\x86\xac\x95\x1d\x0b\x94\xe0\x8b\x02\x00\x00xp"
)

// A boxed is a class such as Long. Its objects are all the same header, and then the number in big-endian bytes.
type boxed struct {
	header string // the name, the serialVersionUID, flags, the number of fields, and the field's type
	bytes  int
}

var (
	boxedLong    = boxed{jdkObject + "\x00\x0ejava.lang.Long\x3b\x8b\xe4\x90\xcc\x8f\x23\xdf\x02\x00\x01J" + afterType, 8}
	boxedInteger = boxed{jdkObject + "\x00\x11java.lang.Integer\x12\xe2\xa0\xa4\xf7\x81\x87\x38\x02\x00\x01I" + afterType, 4}
	boxedShort   = boxed{jdkObject + "\x00\x0fjava.lang.Short\x68\x4d\x37\x13\x34\x60\xda\x52\x02\x00\x01S" + afterType, 2}
	boxedByte    = boxed{jdkObject + "\x00\x0ejava.lang.Byte\x9c\x4e\x60\x84\xee\x50\xf5\x1c\x02\x00\x01B" + afterType, 1}
)

func (b boxed) wrap(dst []byte, n int64) []byte {
	var number [8]byte
	binary.BigEndian.PutUint64(number[:], uint64(n))
	return append(append(dst, b.header...), number[8-b.bytes:]...)
}

func (b boxed) holds(value []byte) bool {
	return len(value) == len(b.header)+b.bytes && string(value[:len(b.header)]) == b.header
}

func (b boxed) unwrap(value []byte) []byte {
	number := value[len(b.header):]
	n := int64(int8(number[0]))
	for _, next := range number[1:] {
		n = n<<8 | int64(next)
	}
	return strconv.AppendInt(nil, n, 10)
}

func recognizeJDK(value []byte) Serializer {
	switch {
	case boxedLong.holds(value):
		return JDKLong
	case boxedInteger.holds(value):
		return JDKInt
	}
	return JDK
}

var errBrokenString = errors.New("it is a string of the wrong length, or one that is not Unicode")

func unwrapJDK(member []byte) ([]byte, error) {
	text, isString := bytes.CutPrefix(member, []byte(jdkString))
	if isString {
		if len(text) < 2 || int(binary.BigEndian.Uint16(text)) != len(text)-2 {
			return nil, errBrokenString
		}
		return fromModifiedUTF8(text[2:])
	}
	for _, b := range []boxed{boxedLong, boxedInteger, boxedShort, boxedByte} {
		if b.holds(member) {
			return b.unwrap(member), nil
		}
	}
	class, isObject := bytes.CutPrefix(member, []byte(jdkObject))
	if !isObject || len(class) < 2 {
		return nil, notAnID("Java array, enum or very long string")
	}
	length := min(int(binary.BigEndian.Uint16(class)), len(class)-2, 200)
	return nil, notAnID(string(bytes.ToValidUTF8(class[2:2+length], nil)))
}

func fromModifiedUTF8(text []byte) ([]byte, error) {
	if utf8.Valid(text) {
		return text, nil
	}
	surrogate := func(b []byte) rune { return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f) }
	var plain []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case bytes.HasPrefix(text, []byte("\xc0\x80")):
			r, size = 0, 2
		case r == utf8.RuneError && size == 1 && len(text) >= 6 && text[0] == 0xed && text[3] == 0xed:
			r, size = utf16.DecodeRune(surrogate(text), surrogate(text[3:])), 6
		}
		if r == utf8.RuneError && size != 3 {
			return nil, errBrokenString
		}
		plain, text = utf8.AppendRune(plain, r), text[size:]
	}
	return plain, nil
}

func wrapJDKString(dst, id []byte) []byte {
	dst = append(dst, jdkString+"\x00\x00"...)
	start := len(dst)
	for len(id) > 0 {
		r, size := utf8.DecodeRune(id)
		switch {
		case r == 0:
			dst = append(dst, 0xc0, 0x80)
		case size == 4:
			high, low := utf16.EncodeRune(r)
			for _, unit := range []rune{high, low} {
				dst = append(dst, 0xed, 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
			}
		default:
			dst = append(dst, id[:size]...)
		}
		id = id[size:]
	}
	binary.BigEndian.PutUint16(dst[start-2:], uint16(len(dst)-start))
	return dst
}
