//go:build !race

package accuracy

import (
	"testing"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestOverlapIntervalsHold(t *testing.T) {
	result, err := RunOverlaps(t.Context(), Study{Sizes: []int64{1000, 10_000}, Trials: 100, Seed: 1})
	testkit.Must(t, err)
	if result.Held < 0.93 || result.Held > 0.97 {
		t.Errorf("the interval held in %.3f of all trials", result.Held)
	}
	var joint, subtracting float64
	for _, row := range result.Rows {
		joint, subtracting = joint+row.RMSError/row.SubtractingRMSError, subtracting+1
		if row.Held < 0.87 { // 3.7 standard errors of 100 trials
			t.Errorf("the interval seldom held: %+v", row)
		}
	}
	if joint > 0.95*subtracting {
		t.Errorf("the error is %.2f of that of subtracting", joint/subtracting)
	}
}
