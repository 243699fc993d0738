package dashboard

import (
	"errors"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// storage is the whole store, and then each stream by dimension and grain.
type storage struct {
	api.StorageReport
	Streams []api.StreamDetails
}

// fillStorage reads all that is stored, so its page refreshes seldom.
func (v *visit) fillStorage() error {
	report, err := v.API.Storage(v.ctx)
	if err != nil {
		return err
	}
	s := &storage{StorageReport: report}
	for _, listed := range v.streams {
		details, err := v.API.Stream(v.ctx, listed.Name)
		if errors.Is(err, api.ErrNotFound) {
			continue // deleted since it was listed
		} else if err != nil {
			return err
		}
		s.Streams = append(s.Streams, details)
	}
	v.Storage, v.IsLive, v.Pause = s, false, time.Minute
	return nil
}

func storedInAll(details api.StreamDetails) (sum api.Storage) {
	for _, part := range details.Storage {
		sum.Cells, sum.Bytes = sum.Cells+part.Cells, sum.Bytes+part.Bytes
	}
	return sum
}
