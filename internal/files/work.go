// Package files describes what the jobs on files have in common.
package files

import (
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/period"
)

// Work is which records to read, what their id is, and how much memory that may take.
type Work struct {
	Inputs []input.Input
	Read   input.Options
	ID     input.ID
	Where  []input.Filter
	Lists  idlist.Lists
	Span   period.Span // the zero span is all time

	TableBytes int64 // the memory for sets, groups and sorting
}
