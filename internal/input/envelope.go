package input

import (
	"io"

	"github.com/uniques-dev/uniques/internal/input/json"
)

// envelopePath returns the path of the array inside a JSON document that holds the file's records, or "".
func (r *Reader) envelopePath(s *Source, head []byte, options *Options, atEOF bool) (string, error) {
	if options.Records != "" || options.Raw || options.Delimiter != "" || options.Format != Auto && options.Format != JSON {
		return options.Records, nil
	}
	path, doubt, err := json.FindEnvelope(head, namedFields(options, &r.selection), atEOF)
	if doubt != "" {
		r.warn(s, doubt)
	}
	return path, err
}

// unwrap takes the envelope off a file's head and off the text after it. It returns them, and whether the head is all there is.
func unwrap(head []byte, text io.Reader, path string, atEOF, isLive bool) (_ []byte, _ io.Reader, _ bool, err error) {
	arrays := json.NewUnwrapper(text, path)
	head, err = arrays.Unwrap(head, atEOF)
	if err == nil && !atEOF && (!isLive || len(head) == 0) {
		head, atEOF, err = readSample(arrays, head, 0)
	}
	return head, arrays, atEOF, err
}
