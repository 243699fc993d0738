package api

import "slices"

// Event is the fields of one event. Its time may be RFC 3339 or a Unix time; with none it is now.
type Event map[string]string

// EventsReply says what became of a batch.
type EventsReply struct {
	Accepted int64 `json:"accepted"`
	Rejected int64 `json:"rejected"`
	// Errors has the first 100 rejected events.
	Errors []EventError `json:"errors"`
	// Warnings says so if most of the events have no id.
	Warnings []string `json:"warnings,omitempty"`
}

// EventError is why an event was rejected.
type EventError struct {
	Line   int    `json:"line" doc:"From 1. In an array, the event's position."`
	Reason string `json:"reason"`
}

// Batch is some events, as either JSON or Columns.
type Batch struct {
	JSON           []byte // one object, an array, or JSON Lines
	IdempotencyKey string
	Step           *FileStep
	Columns        *Columns
}

// Columns is events that have been parsed already, such as the records of a file.
// They become JSON only to cross a network.
type Columns struct {
	Fields []string
	Values [][][]byte // for each field, its value in each event

	// Times has each event's time in Unix seconds, or is empty. TimeField is the stream's name for it.
	Times     []int64
	TimeField string
}

// Len returns the number of events.
func (c *Columns) Len() int {
	if len(c.Values) == 0 {
		return len(c.Times)
	}
	return len(c.Values[0])
}

// FileMark is how far a file has been counted: an offset in its decompressed text, and the hash of all before it.
type FileMark struct {
	Offset int64  `json:"offset"`
	Hash   string `json:"hash"`
	// Ended is set where the file ended, for the time being.
	Ended bool `json:"ended,omitempty"`
	// Passed is set once the file has been counted further. The mark then only tells an older copy of it.
	Passed bool `json:"passed,omitempty"`
}

// FileMarks is the marks of the files that start with one same record.
type FileMarks struct {
	Version int64      `json:"version"`
	Marks   []FileMark `json:"marks"`
}

// FileStepHeader carries a [FileStep] as JSON.
const FileStepHeader = "Uniques-File-Step"

// FileStep makes a batch a step through a file. It fails with 409 if another has taken that step.
type FileStep struct {
	File string `json:"file"` // the hash of its first record
	// From is where the batch starts. If nil, the file is new, and Version must be that of its marks.
	From    *FileMark `json:"from,omitempty"`
	Version int64     `json:"version"`
	To      FileMark  `json:"to"`
}

// Check fails unless each field has a column, and all the columns are equally long.
func (c *Columns) Check() error {
	isRagged := slices.ContainsFunc(c.Values, func(column [][]byte) bool { return len(column) != c.Len() })
	if isRagged || len(c.Fields) != len(c.Values) || len(c.Times) > 0 && len(c.Times) != c.Len() {
		return Invalid("the columns must be one for each field, and all of one length")
	}
	return nil
}
