package api

// SeenSettings says how long a seen filter remembers.
type SeenSettings struct {
	Keep string `json:"keep,omitempty" doc:"Whole days after the UTC day of a mark, such as 30d or 4w. Default: forever."`
}

// SeenFilter remembers which items each subject has seen.
type SeenFilter struct {
	Name string `json:"name"`
	SeenSettings
}

// SeenFilterList is the seen filters, by name.
type SeenFilterList struct {
	Filters []SeenFilter `json:"filters"`
}

// SubjectItems is a subject and some items.
type SubjectItems struct {
	Subject string   `json:"subject"`
	Items   []string `json:"items" doc:"Up to 10000."`
}

// UnseenQuery asks which of some candidates a subject has not seen.
type UnseenQuery struct {
	Subject string   `json:"subject"`
	Items   []string `json:"items" doc:"The candidates, best first. Up to 10000."`
	Limit   *int     `json:"limit,omitempty" doc:"From 1 to 10000. Default: all."`
	Mark    *bool    `json:"mark,omitempty" doc:"Whether to mark those that are returned. Default: true."`
}

// UnseenReply is the unseen items, in the order given.
type UnseenReply struct {
	Items []string `json:"items"`
}

// MarkReply says how many items had not been seen before.
type MarkReply struct {
	Marked int64 `json:"marked"`
}

// UnmarkReply says how many items had been seen.
type UnmarkReply struct {
	Unmarked int64 `json:"unmarked"`
}

// SeenCount is how many items a subject has seen.
type SeenCount struct {
	Size int64 `json:"size"`
}
