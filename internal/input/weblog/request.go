package weblog

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// splitRequest reads "GET /path HTTP/1.1". Junk has neither method nor target.
func splitRequest(request []byte) (method, target []byte) {
	end := 0
	for end < len(request) && (request[end]-'A' < 26 || request[end] == '-' || request[end] == '_') {
		end++
	}
	if end == 0 || end == len(request) || request[end] != ' ' {
		return nil, nil
	}
	target = request[end+1:]
	if space := len(target) - len(" HTTP/1.1"); space >= 0 && string(target[space:space+6]) == " HTTP/" {
		target = target[:space]
	} else if space := bytes.LastIndexByte(target, ' '); space >= 0 && (bytes.HasPrefix(target[space:], []byte(" HTTP/")) || request[0] == '-') {
		target = target[:space]
	}
	return request[:end], idrule.Trim(target)
}

// splitTarget takes the scheme and host off a whole URL.
func splitTarget(target []byte) (host, path []byte) {
	if len(target) == 0 || target[0] == '/' {
		return nil, target
	}
	_, rest, isURL := bytes.Cut(target, []byte("://"))
	if !isURL {
		return nil, target
	}
	if end := bytes.IndexAny(rest, "/?"); end >= 0 {
		return rest[:end], rest[end:]
	}
	return rest, nil
}

// isRequestLine reports whether text is a method and then a path, a URL, or anything with a protocol after it.
func isRequestLine(text []byte) bool {
	_, target := splitRequest(text)
	return len(target) > 0 && (target[0] == '/' || contains(target, "://") || endsWithProtocol(text))
}

func endsWithProtocol(request []byte) bool {
	last := request[bytes.LastIndexByte(request, ' ')+1:]
	return hasPrefix(last, "HTTP/") && len(last) <= len("HTTP/1.1")
}
