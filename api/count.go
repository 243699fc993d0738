package api

// Count is the events and uniques of one selection.
type Count struct {
	// Events is nil where it is not known, as for a sketch file.
	Events  *int64 `json:"events"`
	Uniques int64  `json:"uniques"`
	Exact   bool   `json:"exact"`
	// Low and High are the 95% interval. Both equal Uniques when it is exact.
	// High is nil where there is no upper bound.
	Low  int64  `json:"low"`
	High *int64 `json:"high"`
	// MinEvents is the events that were counted where Events is nil, since ids were imported with no events.
	MinEvents int64 `json:"min_events,omitempty"`
}

// Row is the count of one period, one group, or one group in one period.
type Row struct {
	Period string            `json:"period,omitempty"`
	By     map[string]string `json:"by,omitempty"`
	// Other marks the row of the values that came after max_values was reached. It has no By.
	Other bool `json:"other,omitempty"`
	// Partial marks a period that the range covers only in part.
	Partial bool `json:"partial,omitempty"`
	Count
}

// CountReply is the answer to a count.
type CountReply struct {
	// Total is the union over the whole selection, not the sum of the rows.
	Total Count `json:"total"`
	// Rows are ordered by period, then most uniques, then most events, then value.
	Rows []Row  `json:"rows"`
	TZ   string `json:"tz"`
	// NoID is the events that had no id, and Skipped the records that could not be read.
	NoID     int64    `json:"no_id"`
	Skipped  int64    `json:"skipped"`
	Warnings []string `json:"warnings"`
}

// Selection chooses events of a stream, and one of their ids.
type Selection struct {
	ID    string   `json:"id,omitempty" query:"id" doc:"Default: the stream's first."`
	Where []string `json:"where,omitempty" query:"where" doc:"Conditions F=V. Several on one field mean any of them."`
	From  string   `json:"from,omitempty" query:"from" doc:"The first period, as it is printed, or today or yesterday."`
	To    string   `json:"to,omitempty" query:"to" doc:"The last period, which is included."`
	Last  string   `json:"last,omitempty" query:"last" doc:"The latest periods, such as 24h, 7d, 4w or 3mo."`
}

// CountQuery is what to count. With no range it is all that is kept.
type CountQuery struct {
	Selection
	By      string `query:"by" doc:"A row for each value of these fields of a dimension, with commas between them."`
	Top     int    `query:"top" doc:"Keep this many groups with most uniques, in each period."`
	Per     string `query:"per" doc:"A row for each hour, day, week or month."`
	Rolling int    `query:"rolling" doc:"Each row covers this many periods that end there."`
}
