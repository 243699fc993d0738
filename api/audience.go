package api

// Behavior narrows a stream's set to the ids that came in a certain way. It needs an exact stream.
// Days are those of the set's range, in the stream's zone.
type Behavior struct {
	MinDays *int `json:"min_days,omitempty" doc:"Only the ids that were active on at least this many days."`
	MaxDays *int `json:"max_days,omitempty" doc:"Only the ids that were active on at most this many days, and on one at least."`
	Streak  *int `json:"streak,omitempty" doc:"Only the ids that were active on this many days in a row."`
	First   bool `json:"first,omitempty" doc:"Only the ids that were never seen under the set's where before its range."`
}

// LifecycleQuery asks who was new, who stayed, who came back and who left.
type LifecycleQuery struct {
	Selection
	Per string `query:"per" doc:"day, week or month. Default: day."`
}

// LifecycleRow is one period's ids. New, Retained and Returned add up to Active.
type LifecycleRow struct {
	Period   string `json:"period"`
	Active   int64  `json:"active"`
	New      int64  `json:"new" doc:"Never seen before."`
	Retained int64  `json:"retained" doc:"Also active in the period before."`
	Returned int64  `json:"returned" doc:"Seen before, but not in the period before."`
	Lapsed   int64  `json:"lapsed" doc:"Active in the period before, and not in this one."`
}

// LifecycleReply has a row for each period of the range.
type LifecycleReply struct {
	Rows     []LifecycleRow `json:"rows"`
	Warnings []string       `json:"warnings,omitempty"`
}

// FrequencyRow counts the ids that were active on exactly, and on at least, a number of days.
type FrequencyRow struct {
	Days    int   `json:"days"`
	Uniques int64 `json:"uniques"`
	AtLeast int64 `json:"at_least"`
}

// FrequencyReply has a row for each number of days that occurs, from the lowest.
type FrequencyReply struct {
	Rows     []FrequencyRow `json:"rows"`
	Warnings []string       `json:"warnings,omitempty"`
}
