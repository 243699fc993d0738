package storetest

import (
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
)

func TestMemory(t *testing.T) {
	Run(t, func(*testing.T) func() store.Store {
		m := NewMemory(5)
		return func() store.Store { return m }
	})
}
