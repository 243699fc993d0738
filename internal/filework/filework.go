// Package filework describes what the jobs on files have in common.
package filework

import (
	"github.com/uniques-dev/uniques/internal/idlist"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/record"
)

// Work is which records to read, what their id is, and how much memory that may take.
type Work struct {
	Inputs []record.Input
	Read   record.Options
	ID     record.ID
	Where  []record.Filter
	Lists  idlist.Lists
	Span   period.Span // the zero span is all time

	TableBytes int64 // the memory for sets, groups and sorting
}
