package dashboard

import (
	"errors"

	"github.com/uniques-dev/uniques/api"
)

// fillStorage reads all that is stored, so its page does not refresh.
func (v *visit) fillStorage() error {
	v.IsLive = len(v.streams) == 0
	if v.IsLive {
		v.Start = v.firstSteps()
	}
	for _, s := range v.streams {
		details, err := v.API.Stream(v.ctx, s.Name)
		if errors.Is(err, api.ErrNotFound) {
			continue // deleted since it was listed
		} else if err != nil {
			return err
		}
		v.Storage = append(v.Storage, details)
	}
	return nil
}

func storedInAll(details api.StreamDetails) (sum api.Storage) {
	for _, part := range details.Storage {
		sum.Cells, sum.Bytes = sum.Cells+part.Cells, sum.Bytes+part.Bytes
	}
	return sum
}
