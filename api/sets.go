package api

// MemberQuery asks whether an id was seen.
type MemberQuery struct {
	Selection
	Value []string `query:"value" doc:"The id. A composed one takes a value for each of its fields."`
}

// MemberReply says whether an id was seen.
type MemberReply struct {
	Member bool `json:"member"`
}

// CohortsQuery asks for retention.
type CohortsQuery struct {
	Selection
	Per string `query:"per" doc:"day, week or month."`
}

// Cohort is those first seen in a period, and how many of them came back in each later one.
type Cohort struct {
	Period   string  `json:"period"`
	Size     int64   `json:"size"`
	Returned []int64 `json:"returned"`
}

// CohortsReply has a cohort for each period of the range.
type CohortsReply struct {
	Cohorts  []Cohort `json:"cohorts"`
	Warnings []string `json:"warnings,omitempty"`
}

// Set is the ids that a stream has seen, or a list, or an expression: the ids that
// are in all of All, in one of Any, and in none of None.
type Set struct {
	Stream string `json:"stream,omitempty"`
	Selection
	Behavior

	List string `json:"list,omitempty"`

	All  []Set `json:"all,omitempty"`
	Any  []Set `json:"any,omitempty"`
	None []Set `json:"none,omitempty"`

	Estimate bool `json:"estimate,omitempty" doc:"At the top of a set that is counted: also answer the overlap or the difference of two approx sets."`
}

// SetCount is the size of a set, with its 95% interval.
type SetCount struct {
	Uniques  int64    `json:"uniques"`
	Exact    bool     `json:"exact"`
	Low      int64    `json:"low"`
	High     int64    `json:"high"`
	Warnings []string `json:"warnings,omitempty"`
}

// MembersQuery is the body that asks for a page of a set's ids.
type MembersQuery struct {
	Set
	Limit  *int   `json:"limit,omitempty" doc:"From 1 to 100000. Default: 1000."`
	Cursor string `json:"cursor,omitempty" doc:"That of the page before."`
}

// MembersPage is some of a set's ids. Its cursor is nil on the last page.
type MembersPage struct {
	IDs      []string `json:"ids"`
	Cursor   *string  `json:"cursor"`
	Warnings []string `json:"warnings,omitempty"`
}
