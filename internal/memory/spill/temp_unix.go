//go:build unix

package spill

import (
	"errors"
	"os"
)

// createUnlinked makes a private file and removes its name at once.
func createUnlinked(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "uniques-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
