package api

// List is a named set of ids.
type List struct {
	Name      string   `json:"name"`
	Normalize []string `json:"normalize" doc:"Its id rules, which are fixed when it is made."`
	Size      int64    `json:"size"`
}

// ListList is the lists, by name.
type ListList struct {
	Lists []List `json:"lists"`
}

// Upload says how to read a file of ids. The fields are the flags of uniques count, and what is left empty is detected.
type Upload struct {
	ID        string // fields, with commas between them
	Normalize []string
	Where     []string
	Null      []string `json:",omitempty"` // values that mean no id

	// Entries are patterns that choose among the files of a zip or tar.
	Entries []string `json:",omitempty"`

	Format, Delimiter, Encoding, Sheet string
	Header, NoHeader, Raw              bool
	// Strict is true by default: an unreadable row fails the upload.
	Strict *bool

	Time, TimeFormat, TZ string
	From, To, Last       string
	TrustProxy           []string
}

// UploadReply says what became of a file.
type UploadReply struct {
	Size     int64    `json:"size" doc:"The ids in the list afterwards. For past sends, the rows that were recorded."`
	Skipped  int64    `json:"skipped" doc:"Unreadable rows."`
	Warnings []string `json:"warnings,omitempty"`
}
