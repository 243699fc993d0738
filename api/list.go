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
//
// An idempotency key is stored with a hash of this struct as JSON. So a new field must be omitempty,
// or a retry across an upgrade would look like another request.
type Upload struct {
	ID        string   `query:"id" doc:"The id's fields, with commas between them."`
	Normalize []string `query:"normalize" doc:"Id rules, in order: lower, nfkc, email, number, strip-prefix:TEXT, ip, phone:REGION. Default: those already in force."`
	Null      []string `json:",omitempty" query:"null" doc:"A value that means no id, such as NULL."`
	Where     []string `query:"where" doc:"A condition F=V, F!=V, F~REGEXP or F!~REGEXP. Several = on one field mean any of them."`

	Format    string   `query:"format" doc:"The file's format. Default: detected."`
	Delimiter string   `query:"delimiter" doc:"The text between fields. Default: detected."`
	Encoding  string   `query:"encoding" doc:"The text's encoding, such as gbk. Default: UTF-8, or as marked."`
	Sheet     string   `query:"sheet" doc:"A workbook's sheet, by name or number. Default: the first."`
	Entries   []string `json:",omitempty" query:"entry" doc:"Read the files of a zip or tar that match this glob. Default: all."`
	Records   string   `json:",omitempty" query:"records" doc:"The path of the array in a JSON document that holds the records. Default: detected."`
	Header    bool     `query:"header" doc:"The first row is a header."`
	NoHeader  bool     `query:"no_header" doc:"The first row is data."`
	Raw       bool     `query:"raw" doc:"Take lines byte for byte."`
	Strict    *bool    `query:"strict" doc:"An unreadable row fails the upload. Default: true."`

	Time       string   `query:"time" doc:"The time field. Default: detected."`
	TimeFormat string   `query:"time_format" doc:"The times' strftime layout."`
	TZ         string   `query:"tz" doc:"The zone of times that carry none. Default: UTC, or the channel's."`
	From       string   `query:"from" doc:"The first period, as it is printed, or today or yesterday."`
	To         string   `query:"to" doc:"The last period, which is included."`
	Last       string   `query:"last" doc:"The latest periods, such as 24h, 7d, 4w or 3mo."`
	TrustProxy []string `query:"trust_proxy" doc:"Take a web log's ip from the forwarded chain, past proxies in this CIDR."`
	LogFormat  string   `json:",omitempty" query:"log_format" doc:"The nginx log_format or Apache LogFormat that a web log was written with."`
}

// UploadReply says what became of a file.
type UploadReply struct {
	Size     int64    `json:"size" doc:"The ids in the list afterwards. For past sends, the rows that were recorded."`
	Skipped  int64    `json:"skipped" doc:"Unreadable rows."`
	Warnings []string `json:"warnings,omitempty"`
}
