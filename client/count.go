package client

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
}

// Row is the count of one period, one group, or one group in one period.
type Row struct {
	Period string            `json:"period,omitempty"`
	By     map[string]string `json:"by,omitempty"`
	// Other marks the row of the values that came after max_values was reached. It has no By.
	Other bool `json:"other,omitempty"`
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
