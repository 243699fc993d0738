package stream

import "github.com/uniques-dev/uniques/api"

// raiseTotal keeps a total from being less than rows that lie within it. On a store that cannot be read at one moment,
// the rows are read after the total, and may have events that arrived in between. Those are in the stream now, so a
// total that takes them in is still true of some moment of the query.
func raiseTotal(total *api.Count, rows []api.Row, areApart bool) {
	var events int64
	for _, row := range rows {
		switch {
		case row.Events == nil:
		case areApart:
			events += *row.Events
		default:
			events = max(events, *row.Events)
		}
	}
	hasGrown := total.Events != nil && events > *total.Events
	if hasGrown {
		total.Events = &events
	}
	for _, row := range rows {
		// With no new events, an estimate that is below an exact row is only its own error, and stays what Redis would say.
		isOwnError := !hasGrown && !total.Exact && row.Low == row.Uniques
		if row.Uniques <= total.Uniques || isOwnError {
			continue
		}
		total.Uniques, total.Low = row.Uniques, max(total.Low, row.Low)
		total.Exact = total.Exact && row.Low == row.Uniques
		if total.High != nil {
			total.High = new(max(*total.High, row.Uniques))
			if row.High != nil {
				total.High = new(max(*total.High, *row.High))
			}
		}
	}
}
