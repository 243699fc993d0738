package input

import (
	"fmt"
	"io"
	"os"

	"github.com/uniques-dev/uniques/internal/input/unpack"
)

// Input is a file or a stream to read.
type Input struct {
	Name   string
	Reader io.Reader // if nil, Name is a path to open
}

// Inputs names files, where "-" or none at all is stdin. It checks them all
// first, so that a slip in the last name does not cost a run over the others.
// The size is their total, or -1 if one is a stream.
func Inputs(paths []string, stdin io.Reader) (inputs []Input, size int64, err error) {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	streams := false
	for _, path := range paths {
		if path == "-" {
			inputs, streams = append(inputs, Input{"standard input", stdin}), true
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", path, unpack.WithoutPath(err))
		}
		if info.IsDir() {
			return nil, 0, fmt.Errorf("%s: this is a folder; name the files in it, as in %s/*", path, path)
		}
		inputs, size = append(inputs, Input{Name: path}), size+info.Size()
		streams = streams || !info.Mode().IsRegular()
	}
	if streams {
		size = -1
	}
	return inputs, size, nil
}
