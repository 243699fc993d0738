package accuracy

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/render/chart"
)

// Write writes the result. A table ends with how it was measured.
func (r Result) Write(w io.Writer, style render.Style) error {
	if style.Format == render.JSON {
		return render.WriteJSON(w, r, style)
	}
	if style.Format == render.CSV {
		rows := [][]string{{"size", "bias", "rms_error", "expected_rms_error", "held", "sketch_bytes", "exact_bytes", "hashed"}}
		for _, row := range r.Rows {
			rows = append(rows, []string{
				fmt.Sprint(row.Size), decimal(row.Bias), decimal(row.RMSError), decimal(row.ExpectedRMSError), decimal(row.Held),
				fmt.Sprint(row.SketchBytes), fmt.Sprint(row.ExactBytes), fmt.Sprint(row.Hashed),
			})
		}
		return render.Numbers(w, style, rows)
	}
	rows := [][]string{{"size", "bias", "rms error", "expected", "interval held", "sketch bytes", "exact bytes"}}
	for _, row := range r.Rows {
		rows = append(rows, []string{
			render.Grouped(row.Size), fmt.Sprintf("%+.3f%%", 100*row.Bias), fmt.Sprintf("%.2f%%", 100*row.RMSError), fmt.Sprintf("%.2f%%", 100*row.ExpectedRMSError),
			fmt.Sprintf("%.1f%%", 100*row.Held), render.Grouped(row.SketchBytes), render.Grouped(row.ExactBytes),
		})
	}
	if err := render.Numbers(w, style, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s. The interval is meant to hold 95%% of the time.\n", r.method())
	if drawn := slices.IndexFunc(r.Rows, func(row Row) bool { return !row.Hashed }); drawn >= 0 && err == nil {
		_, err = fmt.Fprintf(w, "From %s up, registers are drawn as random hashes would fill them; --hash-all hashes every id.\n", render.Grouped(r.Rows[drawn].Size))
	}
	return err
}

// Write writes the result. A table ends with how it was measured.
func (r OverlapResult) Write(w io.Writer, style render.Style) error {
	if style.Format == render.JSON {
		return render.WriteJSON(w, r, style)
	}
	if style.Format == render.CSV {
		rows := [][]string{{"smaller", "larger", "overlap", "bias", "rms_error", "subtracting_rms_error", "held"}}
		for _, row := range r.Rows {
			rows = append(rows, []string{
				fmt.Sprint(row.Smaller), fmt.Sprint(row.Larger), fmt.Sprint(row.Overlap),
				decimal(row.Bias), decimal(row.RMSError), decimal(row.SubtractingRMSError), decimal(row.Held),
			})
		}
		return render.Numbers(w, style, rows)
	}
	rows := [][]string{{"smaller", "larger", "overlap", "bias", "rms error", "by subtracting", "interval held"}}
	for _, row := range r.Rows {
		rows = append(rows, []string{
			render.Grouped(row.Smaller), render.Grouped(row.Larger), render.Grouped(row.Overlap), fmt.Sprintf("%+.2f%%", 100*row.Bias),
			fmt.Sprintf("%.2f%%", 100*row.RMSError), fmt.Sprintf("%.2f%%", 100*row.SubtractingRMSError), fmt.Sprintf("%.1f%%", 100*row.Held),
		})
	}
	if err := render.Numbers(w, style, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\nTrials: %s, with seed %d. Errors are shares of the smaller set. Over all rows, the interval held %.1f%% of the time.\n",
		render.Grouped(int64(r.Trials)), r.Seed, 100*r.Held)
	return err
}

func decimal(fraction float64) string { return strconv.FormatFloat(fraction, 'f', 6, 64) }

func (r Result) method() string {
	method := fmt.Sprintf("Trials: %s, with seed %d", render.Grouped(int64(r.Trials)), r.Seed)
	if r.Sequential {
		method += ", of sequential ids"
	}
	if r.Union > 1 {
		method += fmt.Sprintf(", each the union of %d overlapping sketches", r.Union)
	}
	return method
}

// WriteSVG plots the errors, and how often the interval missed.
func (r Result) WriteSVG(w io.Writer) error {
	var labels []string
	for _, row := range r.Rows {
		labels = append(labels, shortSize(row.Size))
	}
	series := func(name string, fraction func(Row) float64) chart.Series {
		s := chart.Series{Name: name}
		for _, row := range r.Rows {
			percent := 100 * fraction(row)
			s.Points = append(s.Points, chart.Point{Y: percent, Note: fmt.Sprintf("%s: %.3f%%", name, percent)})
		}
		return s
	}
	return chart.WriteFile(w, chart.Chart{
		Title: "The error of an estimate, by number of ids. " + r.method(), Labels: labels, Unit: "%",
		Series: []chart.Series{
			series("RMS error", func(row Row) float64 { return row.RMSError }),
			series("expected", func(row Row) float64 { return row.ExpectedRMSError }),
			series("bias", func(row Row) float64 { return row.Bias }),
		},
	}, chart.Chart{
		Title: "How often the 95% interval missed the truth", Labels: labels, Unit: "%",
		Series: []chart.Series{
			series("measured", func(row Row) float64 { return 1 - row.Held }),
			series("expected", func(Row) float64 { return 0.05 }),
		},
	})
}

// shortSize writes 20,000 as 20k, and leaves what is not round as it is.
func shortSize(n int64) string {
	suffixes := []string{"", "k", "M", "B"}
	for ; n%1000 == 0 && len(suffixes) > 1; suffixes = suffixes[1:] {
		n /= 1000
	}
	return render.Grouped(n) + suffixes[0]
}

// Write writes the comparison.
func (c Comparison) Write(w io.Writer, style render.Style) error {
	switch n := render.Grouped; style.Format {
	case render.JSON:
		return render.WriteJSON(w, c, style)
	case render.CSV:
		return render.Numbers(w, style, [][]string{
			{"uniques", "estimate", "low", "high", "error", "held", "sketch_bytes", "exact_bytes"},
			{
				fmt.Sprint(c.Uniques), fmt.Sprint(c.Estimate), fmt.Sprint(c.Low), fmt.Sprint(c.High), decimal(c.Error), fmt.Sprint(c.Held),
				fmt.Sprint(c.SketchBytes), fmt.Sprint(c.ExactBytes),
			},
		})
	default:
		held := "yes"
		if !c.Held {
			held = "no"
		}
		return render.Numbers(w, style, [][]string{
			{"exact", "estimate", "error", "95% interval", "held", "sketch bytes", "exact bytes"},
			{n(c.Uniques), n(c.Estimate), fmt.Sprintf("%+.2f%%", 100*c.Error), n(c.Low) + " to " + n(c.High), held, n(c.SketchBytes), n(c.ExactBytes)},
		})
	}
}
