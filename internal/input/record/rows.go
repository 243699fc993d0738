package record

// Rows is many records at once, in columns. It has at most [MaxChunkRecords].
type Rows struct {
	// Values has a column for each bound name, with a trimmed value for each record.
	Values [][][]byte
	// Starts has each record's offset in the text, or its number within a decoded chunk.
	Starts []int32
	// Text has each record as it is written, if WantText is set.
	Text     [][]byte
	WantText bool

	// The rest is for a [Decoder].

	// Faults says why each record is unreadable, if any is. See Fail.
	Faults []error
	// MayCondense is set where there is one name, and it only matters which values it has. Records may
	// then be left out of the columns: to be counted in Repeats, if their value has been given before,
	// or with WantInts to be put in Ints.
	MayCondense, WantInts bool
	Repeats               int
	Ints                  []int64
	// With MayDeferText, Text may hold stand-ins. MakeText is then set, and replaces those
	// of a series, in the records' order, that are not nil.
	MayDeferText bool
	MakeText     func(texts [][]byte) error
}

// Fail marks a record as unreadable, unless err is nil. All records must have been added.
func (r *Rows) Fail(i int, err error) {
	if err == nil {
		return
	}
	if r.Faults == nil {
		r.Faults = make([]error, r.Len())
	}
	r.Faults[i] = err
}

// Reset empties the rows.
func (r *Rows) Reset() {
	r.Truncate(0)
	r.Faults, r.MakeText, r.Repeats, r.Ints = nil, nil, 0, r.Ints[:0]
}

// Len returns the number of records.
func (r *Rows) Len() int { return len(r.Starts) }

// Truncate keeps the first n records.
func (r *Rows) Truncate(n int) {
	for i := range r.Values {
		r.Values[i] = r.Values[i][:min(n, len(r.Values[i]))]
	}
	r.Starts, r.Text = r.Starts[:n], r.Text[:min(n, len(r.Text))]
}

// A BulkParser can also read many ordinary records in one call, which is several times faster.
type BulkParser interface {
	Parser
	// ParseMany fills the empty rows with what Parse would give for the records that start
	// data, and returns their length. It stops before any record that is unreadable or has a
	// remark, and may stop before any other. Values that must be rewritten are kept in r.
	ParseMany(data []byte, rows *Rows, r *Row) int
}

// IsBare reports whether a value starts and ends with a visible ASCII character, and so needs no trimming.
func IsBare(value []byte) bool {
	return len(value) > 0 && value[0]-'!' <= '~'-'!' && value[len(value)-1]-'!' <= '~'-'!'
}
