package weblog

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// splitUsual reads a line that goes on after its client as most do. The rest starts with the request's quote.
func splitUsual(line []byte) (client, time, rest []byte, ok bool) {
	const usual = ` - - [10/Feb/2012:16:42:07 -0500] "`
	space := scan.IndexNear(line, ' ')
	if space <= 0 || len(line) <= space+len(usual) {
		return nil, nil, nil, false
	}
	next := line[space:][:len(usual)]
	return line[:space], next[6:32], line[space+len(usual)-1:], string(next[:6]) == usual[:6] && next[8] == '/' && string(next[32:]) == usual[32:]
}

// quickFields are what most counts want of an access log.
var quickFields = []string{"ip", "time", "path"}

// quickAccess reads those three from an ordinary line in one go, which is a
// fifth quicker than by way of all its parts. Other lines go to the full parser.
type quickAccess struct {
	record.Parser
	wanted []int // indexes into quickFields
}

// withQuickAccess returns full itself if other fields are wanted.
func withQuickAccess(full record.Parser, names []string) record.Parser {
	quick := &quickAccess{Parser: full}
	for _, name := range names {
		field := slices.Index(quickFields, strings.ToLower(name))
		if field < 0 {
			return full
		}
		quick.wanted = append(quick.wanted, field)
	}
	return quick
}

func (p *quickAccess) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	client, time, request, ok := splitUsual(line)
	if !ok || !isDotted(client) {
		return p.Parser.Parse(data, r)
	}
	path := quickPath(request)
	if path == nil {
		return p.Parser.Parse(data, r)
	}
	for i, field := range p.wanted {
		switch field {
		case 0:
			r.Values[i] = client
		case 1:
			r.Values[i] = time
		default:
			r.Values[i] = path
		}
	}
	return n, nil
}

// isDotted reports whether a word is 7 to 16 bytes from '.' to '9', as an IPv4 address is.
func isDotted(word []byte) bool {
	if len(word) < 7 || len(word) > 16 || cap(word) < 8 {
		return false
	}
	outside := func(w uint64) uint64 { return (w | (w - '.'*scan.Ones) | (w + (0x7f-'9')*scan.Ones)) & scan.Tops }
	if len(word) == 7 {
		return outside(binary.LittleEndian.Uint64(word[:8]))<<8 == 0
	}
	return outside(binary.LittleEndian.Uint64(word))|outside(binary.LittleEndian.Uint64(word[len(word)-8:])) == 0
}

// quickPath returns the path of `"GET /path HTTP/1.1" ` or `"GET /path?`, or nil for anything less plain.
func quickPath(request []byte) []byte {
	start := 1
	for start < len(request) && request[start]-'A' < 26 {
		start++
	}
	if start == 1 || len(request) < start+2 || string(request[start:start+2]) != " /" {
		return nil
	}
	start++
	for at := start; at+8 <= len(request); at += 8 {
		// Any byte up to the quote or past ASCII, a question mark, or a backslash.
		word := binary.LittleEndian.Uint64(request[at:])
		special := ((word-'#'*scan.Ones)|word)&scan.Tops | scan.FirstZero(word^'?'*scan.Ones) | scan.FirstZero(word^'\\'*scan.Ones)
		if special == 0 {
			continue
		}
		end := at + bits.TrailingZeros64(special)/8
		const protocol = ` HTTP/1.1" `
		if rest := request[end:]; rest[0] == '?' || len(rest) >= len(protocol) && (string(rest[:len(protocol)]) == protocol ||
			string(rest[:len(protocol)]) == ` HTTP/2.0" ` || string(rest[:len(protocol)]) == ` HTTP/1.0" `) {
			return request[start:end]
		}
		break
	}
	return nil
}
