package input

import (
	"io"

	"golang.org/x/text/transform"
)

// NewWriter returns a writer that turns records back into the file's own bytes:
// its mark, its encoding and its line endings. Closing it does not close w.
func (s *Source) NewWriter(w io.Writer) io.WriteCloser {
	return &restorer{source: s, w: w}
}

type restorer struct {
	source  *Source
	w       io.Writer
	started bool
	encoder *transform.Writer
	swapped []byte
}

func (r *restorer) Write(p []byte) (int, error) {
	if !r.started && len(p) > 0 {
		r.started = true
		if _, err := io.WriteString(r.w, r.source.charset.mark); err != nil {
			return 0, err
		}
		if encoding := r.source.charset.encoding; encoding != nil {
			r.encoder = transform.NewWriter(r.w, encoding.NewEncoder())
			r.w = r.encoder
		}
	}
	if r.source.usesCR {
		r.swapped = append(r.swapped[:0], p...)
		swapLineEnds(r.swapped)
		p = r.swapped
	}
	return r.w.Write(p)
}

func (r *restorer) Close() error {
	if r.encoder == nil {
		return nil
	}
	return r.encoder.Close()
}
