package weblog

import (
	"bytes"
	"encoding/json"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Container runtimes store a line of over 16 KiB as several pieces, each on a line of the file.
// Pieces that follow each other on one stream are joined into one record.

// A pieceFormat is how a runtime writes them.
type pieceFormat interface {
	// continues reports whether a line of the file is a piece that has more after it.
	continues(line []byte) bool
	// piece returns a line's text, with the spaces at its ends, and the name of its stream.
	piece(line []byte) (text []byte, stream string)
}

// dockerPieces end each line's last piece with "\n".
type dockerPieces struct{}

func (dockerPieces) continues(line []byte) bool {
	lastEscape := bytes.LastIndexByte(line, '\\')
	if lastEscape >= 0 && hasPrefix(line[lastEscape:], `\n"`) {
		return false // the usual case, found from the near end
	}
	return hasPrefix(line, `{"log":`) && !contains(line, `\n"`)
}

func (dockerPieces) piece(line []byte) (text []byte, stream string) {
	var entry struct{ Log, Stream string }
	if json.Unmarshal(line, &entry) != nil {
		return nil, ""
	}
	return []byte(entry.Log), entry.Stream
}

// criPieces tag all but the last piece with P.
type criPieces struct{}

func (criPieces) continues(line []byte) bool {
	_, rest := nextWord(line)
	return hasPrefix(rest, " stdout P ") || hasPrefix(rest, " stderr P ")
}

func (criPieces) piece(line []byte) (text []byte, stream string) {
	text, _ = cutCRI(line, nil)
	return bytes.TrimSuffix(text, []byte("\r")), string(nthWord(line, 1))
}

// joinPieces joins the pieces that start data, and returns how much of data they take.
func joinPieces(format pieceFormat, data []byte, r *record.Row) (joined []byte, n int) {
	joined = r.Scratch
	firstStream := ""
	for more := true; more && n < len(data); {
		line, length := record.FirstLine(data[n:])
		text, stream := format.piece(line)
		if n == 0 {
			firstStream = stream
		} else if stream != firstStream {
			break
		}
		joined, n, more = append(joined, text...), n+length, format.continues(line)
	}
	return r.Keep(joined), n
}

// joinedLines returns the lines that text carries, trimmed, each with its pieces joined.
func joinedLines(format pieceFormat, text []byte) (lines [][]byte) {
	var r record.Row
	for len(text) > 0 {
		line, n := joinPieces(format, text, &r)
		text = text[n:]
		if line = idrule.Trim(line); len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// cutAfterPieces moves the end of a chunk so that it parts no line's pieces: on to the last piece
// if data has that, and otherwise back to before the first.
func cutAfterPieces(format pieceFormat, data []byte, end int, atEOF bool) int {
	lineBefore := func(end int) []byte { return data[bytes.LastIndexByte(data[:end-1], '\n')+1 : end] }
	later := end
	for later > 0 && format.continues(lineBefore(later)) {
		length := bytes.IndexByte(data[later:], '\n')
		if length < 0 && atEOF {
			return len(data)
		}
		if length < 0 {
			for end > 0 && format.continues(lineBefore(end)) {
				end -= len(lineBefore(end))
			}
			return end
		}
		later += length + 1
	}
	return later
}
