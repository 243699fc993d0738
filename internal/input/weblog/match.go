package weblog

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// A matcher splits lines by a template. Each value ends at the first place where its literal
// follows. If the rest of the line then does not fit, a value that may hold that literal, such as an
// agent with no quotes around it, is stretched to the next such place. It serves one goroutine.
type matcher struct {
	*Template
	stop   int      // the last variable to match
	values [][]byte // by variable
	line   []byte
	end    int // of what matched

	retries            int // left for this line
	failed, failedFrom int // the furthest variable that did not fit, and its offset
}

// maxRetries keeps a line that cannot fit from being tried in very many ways. An agent has some 20 words.
const maxRetries = 200

func (t *Template) newMatcher(stop int) matcher {
	return matcher{Template: t, stop: stop, values: record.Private[[]byte](len(t.variables))}
}

func (m *matcher) match(line []byte) bool {
	m.line, m.retries, m.failed = line, maxRetries, -1
	return hasPrefix(line, m.start) && m.matchFrom(0, len(m.start))
}

// matchFrom matches variable i at an offset, and all that follows it.
func (m *matcher) matchFrom(i, from int) bool {
	v, line := &m.variables[i], m.line
	for !v.isFreeText() && from < len(line) && line[from] == ' ' {
		from++ // Squid and Gin pad their columns
	}
	for end := v.findEnd(line, from+v.minBytes); end >= 0; end = v.findEnd(line, end+1) {
		if v.accepts(line[from:end]) {
			m.values[i] = line[from:end]
			next := min(end+len(v.after), len(line))
			if i == m.stop {
				m.end = next
				return true
			}
			if m.matchFrom(i+1, next) {
				return true
			}
		}
		m.retries--
		if !v.stretches() || m.retries < 0 {
			break
		}
	}
	if i > m.failed {
		m.failed, m.failedFrom = i, from
	}
	return false
}

// findEnd returns the first offset, at from or later, where the variable's value could end, or -1.
func (v *variable) findEnd(line []byte, from int) int {
	switch {
	case from > len(line):
		return -1
	case v.after == "" && (v.stretches() || v.kind == kindTime):
		return len(line)
	case v.after == "":
		return listEnd(line, from)
	case v.after[0] == '"':
		return v.findClosingQuote(line, from)
	case v.after[0] == ' ' && !v.stretches():
		end := listEnd(line, from)
		if !v.isFollowedAt(line, end) {
			return -1
		}
		return end
	}
	for end := from; ; end++ {
		length := scan.IndexNear(line[end:], v.after[0])
		if length < 0 {
			return -1
		}
		end += length
		if v.isFollowedAt(line, end) {
			return end
		}
	}
}

func (v *variable) findClosingQuote(line []byte, from int) int {
	for end := nextQuote(line, from); end >= 0; end = nextQuote(line, end+1) {
		if v.isFollowedAt(line, end) {
			return end
		}
		if endsField(line, end) {
			break // a field that the format lacks comes next
		}
	}
	return -1
}

// isFollowedAt allows for a line whose last value is empty, so that the space before that was trimmed.
func (v *variable) isFollowedAt(line []byte, end int) bool {
	rest := line[end:]
	if len(rest) < len(v.after) {
		return len(rest) == len(v.after)-1 && v.after[len(rest)] <= ' ' && string(rest) == v.after[:len(rest)]
	}
	for i := range len(v.after) { // a literal is too short to be worth a call
		if rest[i] != v.after[i] {
			return false
		}
	}
	return true
}

// stretches reports whether a value may hold the literal that follows it.
func (v *variable) stretches() bool {
	switch v.kind {
	case kindText, kindRequest, kindTime:
		return !v.isQuoted()
	case kindClient:
		return v.after != "" && v.after[0] == ':' // an IPv6 address before a port
	}
	return false
}

func (v *variable) accepts(value []byte) bool {
	switch v.kind {
	case kindClient:
		if isDotted(value) {
			return bytes.IndexByte(value, '.') > 0
		}
		// Where a port follows, a name would also match the start of an IPv6 address.
		return isClient(value) && !isInteger(value) && (!v.stretches() || isAddress(value))
	case kindTime:
		const longest = len("Wednesday, 30 September 2026 10:00:00.123456789 +00:00")
		if v.minBytes > 0 && v.name != "time" {
			return isDigit(value[0]) && len(value) <= v.minBytes+len(".123456789+00:00") && (value[2] == '/' || value[4] == '-')
		}
		return len(value) >= len("20260701") && len(value) <= longest && slices.ContainsFunc(value, isDigit)
	case kindStatus:
		return len(value) <= 3 && isCount(value)
	case kindNumber:
		return !slices.ContainsFunc(value, func(c byte) bool { return !isDigit(c) && c != '.' && c != '-' })
	case kindRequest:
		return v.isQuoted() && (len(value) == 0 || value[0]-'A' < 26 || !looksLikeHost(value)) || isWholeRequest(value)
	}
	return true
}

// isWholeRequest is for a request with no quotes, which goes on to its protocol unless it is junk.
func isWholeRequest(value []byte) bool {
	method, _, _ := bytes.Cut(value, []byte(" "))
	isJunk := !hasMethod(method) && !looksLikeHost(value)
	return isJunk || endsWithProtocol(value)
}

// looksLikeHost tells the usual field to be mistaken for a request from the junk that clients send.
func looksLikeHost(value []byte) bool {
	isOther := func(c byte) bool { return !isLetter(c) && !isDigit(c) && c != '.' && c != '-' }
	return bytes.IndexByte(value, '.') > 0 && !slices.ContainsFunc(value, isOther)
}

// explain says where the last line stopped fitting.
func (m *matcher) explain() string {
	if m.failed < 0 {
		return fmt.Sprintf("it does not start with %q", m.start)
	}
	v := m.variables[m.failed]
	return fmt.Sprintf("want %q where it has %.40q", "$"+v.name+v.after, m.line[m.failedFrom:])
}

// leftOver returns what the last line, which fitted to the end of the template, has beyond that.
func (m *matcher) leftOver() []byte {
	last := len(m.variables) - 1
	if last > 0 && m.variables[last].after == "" {
		// The last value takes the rest of the line, with any further columns.
		separator := m.variables[last-1].after
		at := bytes.Index(m.values[last], []byte(separator))
		if at >= 0 && (separator == "|" || separator == "\t" || separator == " | ") {
			return m.values[last][at:]
		}
	}
	return m.line[m.end:]
}
