package api

// Cell is one period, for one value of a dimension or in all. It has either ids or a number of events.
type Cell struct {
	Period string   `json:"period" doc:"An hour, a day or a month, as it is printed."`
	Values [][]byte `json:"values,omitempty" doc:"One for each field of by."`

	Sketch  []byte   `json:"sketch,omitempty" doc:"A HyperLogLog as Redis stores it."`
	IDs     [][]byte `json:"ids,omitempty"`
	Bitmap  []byte   `json:"bitmap,omitempty" doc:"Numeric ids as Redis's SETBIT stores them."`
	FirstID int64    `json:"first_id,omitempty" doc:"The id of the bitmap's bit 0."`

	Events int64 `json:"events,omitempty" doc:"A counter, in place of ids. The cell's events are raised to it, so a repeat adds nothing."`
}

// Import is ids that were counted elsewhere.
type Import struct {
	ID    string `json:"id,omitempty" doc:"Default: the stream's first."`
	By    string `json:"by,omitempty" doc:"The fields of a dimension, with commas between them."`
	Cells []Cell `json:"cells"`
}

// ImportReply says what became of an import.
type ImportReply struct {
	Errors []EventError `json:"errors" doc:"Each cell that was left out, whole or in part, with its position from 1 as the line."`
	Known  int64        `json:"known,omitempty" doc:"The cells that had nothing new, and so changed nothing."`
	Mixed  int64        `json:"mixed,omitempty" doc:"The cells that added ids to events which the stream had counted itself, so that their events are now unknown."`
}

// ExportQuery is the cells to export.
type ExportQuery struct {
	Selection
	By     string `query:"by" doc:"The fields of a dimension, with commas between them."`
	Per    string `query:"per" doc:"hour, day or month."`
	Cursor string `query:"cursor" doc:"That of the page before."`
}

// ExportPage is some cells, each with a sketch. A nil cursor ends the pages.
type ExportPage struct {
	Cells    []Cell   `json:"cells"`
	Cursor   *string  `json:"cursor"`
	Warnings []string `json:"warnings,omitempty"`
}
