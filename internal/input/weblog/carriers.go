package weblog

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// A carrier is what a program puts around a server's line as it stores or prints it:
// either a prefix, or an envelope, which is a JSON object with the line in one of its fields.
type carrier struct {
	// cut takes a prefix off, and returns the time in it, if any. A line without the prefix comes back as it is.
	cut func(line []byte, r *record.Row) (rest, time []byte)
	// resembles, if set, reports that a line only seems to have the prefix. A file where all do has none.
	resembles func(line []byte) bool

	key, timeKey string // of an envelope

	// pieces is set for a carrier that splits long lines.
	pieces pieceFormat
}

// prefixes has the more particular of two that can match a line first.
var prefixes = [...]carrier{
	{cut: cutColours},
	{cut: cutCRI, pieces: criPieces{}},
	{cut: cutSyslog5424},
	{cut: cutCaddyConsole},
	{cut: cutTimestamp},
	{cut: cutSyslog},
	{cut: cutService},
	{cut: cutPod},
	{cut: cutFileName},
	{cut: cutLineNumber, resembles: startsWithIPv6},
	{cut: cutBeforeJSON},
}

// envelopeKeys are where envelopes hold the line, and envelopeTimeKeys the time at which they got it.
var (
	envelopeKeys = []string{
		"log",                                                   // Docker's json-file, Fluent Bit
		"MESSAGE",                                               // journalctl -o json
		"message",                                               // Filebeat, Vector, Logstash, CloudWatch
		"textPayload", "jsonPayload.message", "jsonPayload.log", // Google Cloud
		"line",                // Loki
		"_raw", "result._raw", // Splunk
		"msg", "@message", "body", "short_message", "event.original", "_source.message", "_source.log",
	}
	envelopeTimeKeys = []string{"time", "__REALTIME_TIMESTAMP", "@timestamp", "timestamp", "_time"}
)

// cutColours removes a terminal's colour codes, from anywhere in the line.
func cutColours(line []byte, r *record.Row) (rest, time []byte) {
	if bytes.IndexByte(line, '\x1b') < 0 {
		return line, nil
	}
	plain := r.Scratch
	for len(line) > 0 {
		text, code, _ := bytes.Cut(line, []byte("\x1b["))
		plain = append(plain, text...)
		code = bytes.TrimLeft(code, "0123456789;")
		line = code[min(len(code), 1):] // a letter ends the code
	}
	return r.Keep(plain), nil
}

// cutTimestamp is for `docker logs -t` and `kubectl logs --timestamps`: "2026-07-01T10:00:05.1Z ".
func cutTimestamp(line []byte, _ *record.Row) (rest, time []byte) {
	const clockEnd = len("2026-07-01T10:00:05")
	if len(line) <= clockEnd || line[4] != '-' || line[10] != 'T' && line[10] != ' ' || line[13] != ':' || digitRun(line) != 4 {
		return line, nil
	}
	end := clockEnd
	for end < len(line) && line[end] > ' ' {
		end++
	}
	if end == len(line) || end > clockEnd+len(".123456789+00:00") {
		return line, nil
	}
	return line[end+1:], bytes.TrimSuffix(line[:end], []byte(":"))
}

// cutCRI is for the files of containerd and CRI-O: "2026-07-01T10:00:05.1Z stdout F ".
func cutCRI(line []byte, r *record.Row) (rest, time []byte) {
	rest, time = cutTimestamp(line, r)
	const tagged = len("stdout F")
	if time == nil || len(rest) < tagged || !hasPrefix(rest, "stdout ") && !hasPrefix(rest, "stderr ") || rest[tagged-1] != 'F' && rest[tagged-1] != 'P' {
		return line, nil
	}
	return rest[min(tagged+1, len(rest)):], time
}

func isCRI(line []byte) bool {
	_, time := cutCRI(line, nil)
	return time != nil
}

// cutSyslog5424 is for "<190>1 time host program process id [data] ", which Heroku writes after its length and without the data.
func cutSyslog5424(line []byte, _ *record.Row) (rest, time []byte) {
	version, rest := nextWord(line[digitRun(line):])
	if !hasPrefix(version, "<") || !bytes.HasSuffix(version, []byte(">1")) {
		return line, nil
	}
	time, rest = nextWord(rest)
	for range 4 {
		_, rest = nextWord(rest)
	}
	rest = bytes.TrimPrefix(rest, []byte(" "))
	if hasPrefix(rest, "- ") {
		rest = rest[len("- "):]
	} else if data, message, ok := bytes.Cut(rest, []byte("] ")); ok && hasPrefix(data, "[") && contains(data, `="`) {
		rest = message
	}
	return bytes.TrimPrefix(rest, []byte("\ufeff")), dashless(time)
}

// cutSyslog is for syslog's files and journalctl: a time in any of their spellings, a host, and "program[pid]: ".
func cutSyslog(line []byte, r *record.Row) (rest, time []byte) {
	const maxWords = 7 // "Wed 2026-07-01 10:00:05 UTC host daemon.info nginx:"
	hasTime := false
	rest = line
	for i := range maxWords {
		var word []byte
		word, rest = nextWord(rest)
		if len(word) == 0 || len(rest) == 0 || word[0] == '[' || word[0] == '"' || word[0] == '{' || scan.IndexNear(word, '=') >= 0 {
			break
		}
		if hasTime && word[len(word)-1] == ':' && !bytes.HasSuffix(word, []byte("::")) {
			_, time = cutTimestamp(line, r) // the traditional spelling has no year
			return rest[1:], time
		}
		isClock := len(word) >= len("10:00:05") && (word[2] == ':' && word[5] == ':' || len(word) > 16 && word[13] == ':' && word[16] == ':')
		hasTime = hasTime || isClock || i == 0 && digitRun(word) == len("1782900005")
	}
	return line, nil
}

// cutCaddyConsole is for a time, a level, a logger and a message, with tabs after each, and then JSON.
func cutCaddyConsole(line []byte, r *record.Row) (rest, time []byte) {
	start := bytes.Index(line, []byte("\t{"))
	if start < 0 || !contains(line[:start], "\thttp.log.access") {
		return line, nil
	}
	time, _, _ = bytes.Cut(line, []byte("\t"))
	if len(time) > 4 && time[4] == '/' {
		time = r.Keep(append(append(r.Scratch, time...), " UTC"...)) // as Caddy's are by default
	} else if contains(time, "e+") {
		seconds, _ := strconv.ParseFloat(string(time), 64) // 0 is then an unreadable time
		time = r.Keep(strconv.AppendInt(r.Scratch, int64(seconds), 10))
	}
	return line[start+1:], time
}

// cutService is for `docker compose logs`, `docker service logs` and pm2: "web-1  | ".
func cutService(line []byte, _ *record.Row) (rest, time []byte) {
	name, rest := nextWord(line)
	rest = bytes.TrimLeft(rest, " ")
	if len(rest) < 2 || rest[0] != '|' || rest[1] > ' ' || !slices.ContainsFunc(name, isLetter) {
		return line, nil
	}
	return rest[2:], nil
}

// cutPod is for `kubectl logs --prefix`: "[pod/web-1/nginx] ".
func cutPod(line []byte, _ *record.Row) (rest, time []byte) {
	name, rest := nextWord(line)
	if len(name) < 3 || len(rest) == 0 || name[0] != '[' || !isLetter(name[1]) || name[len(name)-1] != ']' || bytes.IndexByte(name, ':') >= 0 {
		return line, nil
	}
	return rest[1:], nil
}

// cutFileName is for grep and zgrep over several files: "access.log.2.gz:".
func cutFileName(line []byte, _ *record.Row) (rest, time []byte) {
	name, rest, found := bytes.Cut(line, []byte(":"))
	if !found || len(name) == 0 {
		return line, nil
	}
	if string(name) == "(standard input)" {
		return rest, nil
	}
	isPort := digitRun(rest) > 0 && hasPrefix(rest[digitRun(rest):], " ") // as in "example.com:443 192.0.2.1 - -"
	isPath := bytes.ContainsAny(name, "./") || bytes.HasSuffix(name, []byte("log")) || contains(name, "_log")
	if isPort || !isPath || bytes.ContainsAny(name, " \t\"[{=,") || !slices.ContainsFunc(name, isLetter) {
		return line, nil
	}
	return rest, nil
}

// cutLineNumber is for `grep -n`: "12:".
func cutLineNumber(line []byte, _ *record.Row) (rest, time []byte) {
	digits := digitRun(line)
	if digits == 0 || !hasPrefix(line[digits:], ":") {
		return line, nil
	}
	return line[digits+1:], nil
}

// startsWithIPv6 knows that an address in use starts with four digits, or is local ("0:") or translated ("64:").
func startsWithIPv6(line []byte) bool {
	end := bytes.IndexAny(line, " \t|,")
	return end > 0 && isAddress(line[:end]) && (digitRun(line) == 4 || hasPrefix(line, "0:") || hasPrefix(line, "64:"))
}

// cutBeforeJSON is for any other words before a JSON object, such as stern's pod and container, or a logger's level.
func cutBeforeJSON(line []byte, _ *record.Row) (rest, time []byte) {
	start := bytes.IndexAny(line, `{"`)
	if start < 1 || line[start-1] != ' ' || !hasPrefix(line[start:], `{"`) {
		return line, nil
	}
	return line[start:], nil
}
