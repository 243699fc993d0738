package dashboard

import (
	"io"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// mostCohorts keeps the triangle, which grows with its square, small enough to read.
const mostCohorts = 62

type retention struct {
	Per     period.Grain
	Later   []int // 1, 2 and so on
	Cohorts []cohort
}

type cohort struct {
	api.Cohort
	Partial string
	Cells   []returned
}

type returned struct {
	Count     int64
	Shade     int // from 0 to 5
	IsPartial bool
}

func (v *visit) fillRetention() (err error) {
	if err := v.narrowToLast(mostCohorts, period.Month); err != nil {
		return err
	}
	r := &retention{}
	if r.Per, err = v.choosePer(v.usualPer(14, 120), mostCohorts, period.Day, period.Week, period.Month); err != nil {
		return err
	}
	reply, err := v.API.Cohorts(v.ctx, v.stream.Name, v.selection(v.within.selection()), string(r.Per))
	if err != nil {
		return err
	}
	v.warn(reply.Warnings...)
	cohorts := slices.DeleteFunc(reply.Cohorts, func(c api.Cohort) bool { return !v.hasBegun(c.Period) })
	var highest float64
	for i, c := range cohorts {
		cohorts[i].Returned = c.Returned[:len(cohorts)-1-i]
		highest = max(highest, share(slices.Max(append([]int64{0}, cohorts[i].Returned...)), c.Size))
		r.Cohorts = append(r.Cohorts, cohort{Cohort: cohorts[i], Partial: v.partial(c.Period)})
	}
	for i, c := range r.Cohorts {
		for j, count := range c.Returned {
			shade := int(math.Ceil(5 * (share(count, c.Size) / max(highest, 1))))
			r.Cohorts[i].Cells = append(r.Cohorts[i].Cells, returned{count, shade, r.Cohorts[i+1+j].Partial != ""})
		}
		if i > 0 {
			r.Later = append(r.Later, i)
		}
	}
	v.offerCSV("retention-"+string(r.Per), func(w io.Writer, style render.Style) error {
		return render.Cohorts(w, api.CohortsReply{Cohorts: cohorts}, style)
	})
	v.Retention = r
	return nil
}
