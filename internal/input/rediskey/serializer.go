package rediskey

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Serializer is how a client library turns an id into the bytes that Redis gets. The empty one leaves ids as they are.
//
// The kinds of one family read the same, strings and integers alike. They differ in how [Serializer.Wrap] writes an id,
// since Redis hashed the string "7", the Long 7 and the Integer 7 as three different members.
type Serializer string

// The serializers.
const (
	JDK     Serializer = "jdk" // Java's own, which is RedisTemplate's default
	JDKLong Serializer = "jdk-long"
	JDKInt  Serializer = "jdk-int"
	JSON    Serializer = "json"     // Jackson's; an integer is its plain text
	JSONPHP Serializer = "json-php" // phpredis's SERIALIZER_JSON, which escapes more
	PHP     Serializer = "php"      // phpredis's SERIALIZER_PHP
	PHPInt  Serializer = "php-int"

	// igbinary is recognised so that it can be refused by name.
	igbinary Serializer = "igbinary"
)

// SerializerNames returns the names that ParseSerializer takes.
func SerializerNames() []string {
	return []string{string(JDK), string(JDKLong), string(JDKInt), string(JSON), string(JSONPHP), string(PHP), string(PHPInt)}
}

// ParseSerializer reads a name, which may be empty.
func ParseSerializer(name string) (Serializer, error) {
	name = strings.ToLower(name)
	if name != "" && !slices.Contains(SerializerNames(), name) {
		return "", fmt.Errorf("%.40q is not one of %s", name, strings.Join(SerializerNames(), ", "))
	}
	return Serializer(name), nil
}

// Family returns JDK, JSON or PHP for all their kinds.
func (s Serializer) Family() Serializer {
	family, _, _ := strings.Cut(string(s), "-")
	return Serializer(family)
}

// Recognize returns the serializer that seems to have written a value, or the empty one for a plain id.
func Recognize(value []byte) Serializer {
	switch {
	case bytes.HasPrefix(value, []byte(jdkMagic)):
		return recognizeJDK(value)
	case bytes.HasPrefix(value, []byte("\x00\x00\x00\x02")) && len(value) > 4 && value[4] >= 0x06 && value[4] <= 0x21:
		return igbinary
	case len(value) >= 2 && strings.IndexByte(`"[{`, value[0]) >= 0 && json.Valid(value):
		return JSON
	}
	return recognizePHP(value)
}

// Name returns a key's name with no wrapping, and the serializer that it had, if any.
func Name(key string) (string, Serializer) {
	// This spares most keys a copy.
	if !strings.HasPrefix(key, jdkMagic) && !strings.HasPrefix(key, `"`) {
		return key, ""
	}
	s := Recognize([]byte(key))
	name, err := s.Unwrap([]byte(key))
	if err != nil {
		return key, ""
	}
	return string(name), s
}

// Unwrap returns the id in a member: a string's text, or an integer's digits. It fails on any other type, and names it.
// Plain text passes, since libraries may leave numbers unwrapped. The result may share the member's memory.
func (s Serializer) Unwrap(member []byte) ([]byte, error) {
	if s == "" {
		return member, nil
	}
	switch found := Recognize(member); {
	case found == igbinary:
		return nil, fmt.Errorf("it was written by %s, which cannot be read", found)
	case found == "" && IsBinary(member):
		return nil, fmt.Errorf("it is neither text nor written by the serializer %s", s.Family())
	case found == "" && s.Family() == JSON && slices.Contains([]string{"null", "true", "false"}, string(member)):
		return nil, notAnID("JSON " + string(member))
	case found == "":
		return member, nil
	case found.Family() != s.Family():
		return nil, fmt.Errorf("it was written by the serializer %s, not %s", found.Family(), s.Family())
	case found == JSON:
		return unwrapJSON(member)
	case found.Family() == PHP:
		return unwrapPHP(member)
	}
	return unwrapJDK(member)
}

// IsBinary reports whether a value is something other than text.
func IsBinary(value []byte) bool {
	return !utf8.Valid(value) || bytes.ContainsFunc(value, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) })
}

func notAnID(what string) error {
	return fmt.Errorf("it is a %s, and only strings and integers are ids", what)
}

// Wrap appends the bytes that the library would send for an id. The kinds for integers write any other id as a string.
func (s Serializer) Wrap(dst, id []byte) []byte {
	switch s {
	case "":
		return append(dst, id...)
	case JSON, JSONPHP:
		return wrapJSON(dst, id, s == JSONPHP)
	case JDKLong, JDKInt, PHPInt:
		n, isInteger := parseInteger(id)
		switch {
		case isInteger && s == PHPInt:
			return fmt.Appendf(dst, "i:%d;", n)
		case isInteger && s == JDKLong:
			return boxedLong.wrap(dst, n)
		case isInteger && int64(int32(n)) == n:
			return boxedInteger.wrap(dst, n)
		}
	}
	if s.Family() == PHP {
		return fmt.Appendf(dst, `s:%d:"%s";`, len(id), id)
	}
	return wrapJDKString(dst, id)
}

// parseInteger takes only the one way in which a program prints a number, so 007 stays a string.
func parseInteger(text []byte) (int64, bool) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == string(text)
}

func unwrapJSON(member []byte) ([]byte, error) {
	switch member[0] {
	case '{':
		return nil, notAnID("JSON object")
	case '[':
		// With default typing, Jackson writes a Long as ["java.lang.Long",7].
		digits, isLong := bytes.CutPrefix(bytes.TrimSuffix(member, []byte("]")), []byte(`["java.lang.Long",`))
		_, isInteger := parseInteger(digits)
		if !isLong || !isInteger {
			return nil, notAnID("JSON array")
		}
		return digits, nil
	}
	var text string
	err := json.Unmarshal(member, &text)
	// The library puts U+FFFD for what it cannot read, which would make different ids one.
	if err != nil || strings.ContainsRune(text, utf8.RuneError) {
		return nil, errBrokenString
	}
	return []byte(text), nil
}

// wrapJSON escapes as Jackson does, which is only what JSON demands. PHP also escapes slashes and all that is not ASCII.
func wrapJSON(dst, id []byte, asPHP bool) []byte {
	dst = append(dst, '"')
	for len(id) > 0 {
		r, size := utf8.DecodeRune(id)
		short := strings.IndexByte("\"\\\b\t\n\f\r/", id[0])
		switch {
		case short >= 0 && (asPHP || r != '/'):
			dst = append(dst, '\\', `"\btnfr/`[short])
		case asPHP && (r < ' ' || size > 1):
			for _, unit := range utf16.Encode([]rune{r}) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		case r < ' ':
			dst = fmt.Appendf(dst, `\u%04X`, r)
		default:
			dst = append(dst, id[:size]...)
		}
		id = id[size:]
	}
	return append(dst, '"')
}

// phpType names a value of PHP's serialize by its first letter, or returns "". Such a value ends with ; or }.
func phpType(value []byte) string {
	if string(value) == "N;" {
		return "null"
	}
	if len(value) < 4 || value[1] != ':' || strings.IndexByte(";}", value[len(value)-1]) < 0 || strings.IndexByte("-0123456789", value[2]) < 0 {
		return ""
	}
	return map[byte]string{'s': "string", 'i': "integer", 'd': "float", 'b': "boolean", 'a': "array", 'O': "object", 'C': "object", 'E': "enum"}[value[0]]
}

func recognizePHP(value []byte) Serializer {
	switch phpType(value) {
	case "":
		return ""
	case "integer":
		return PHPInt
	}
	return PHP
}

func unwrapPHP(member []byte) ([]byte, error) {
	switch kind := phpType(member); kind {
	case "integer":
		digits := member[2 : len(member)-1]
		_, isInteger := parseInteger(digits)
		if !isInteger {
			return nil, notAnID("damaged PHP integer")
		}
		return digits, nil
	case "string":
		length, rest, _ := bytes.Cut(member[2:], []byte(`:"`))
		text, isClosed := bytes.CutSuffix(rest, []byte(`";`))
		if !isClosed || string(length) != strconv.Itoa(len(text)) {
			return nil, errBrokenString
		}
		return text, nil
	default:
		return nil, notAnID("PHP " + kind)
	}
}
