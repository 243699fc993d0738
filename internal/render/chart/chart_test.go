package chart

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestAxis(t *testing.T) {
	for _, c := range []struct {
		point Point
		whole bool
		want  string
	}{
		{Point{}, true, "0 1"},
		{Point{Y: 3}, true, "0 1 2 3"},
		{Point{Y: 990, Low: 970, High: 1010}, true, "0 500 1k 1.5k"},
		{Point{Y: 2_400_000}, true, "0 500k 1M 1.5M 2M 2.5M"},
		{Point{Y: 0.1, Low: -0.25, High: 0.2}, false, "-0.3 -0.2 -0.1 0 0.1 0.2"},
	} {
		var got []string
		for _, tick := range (Chart{Whole: c.whole, Series: []Series{{Points: []Point{c.point}}}}).axis().ticks() {
			got = append(got, short(tick))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: %v, want %s", c.point, got, c.want)
		}
	}
}

func TestShapes(t *testing.T) {
	svg := Chart{Labels: make([]string, 5), Series: []Series{{Points: []Point{
		{Y: 1}, {Y: math.NaN(), Missing: true}, {Y: 0}, {Y: 4, Low: 3, High: 5}, {Y: 2, Partial: true},
	}}}}.Inline()
	// 0 is at 250, and 5 at 30.
	for _, want := range []string{
		`class="line" d="M50.00 250.0L75.00 74.0"`, `class="line partial" d="M75.00 74.0L100.00 162.0"`,
		`class="band" d="M50.00 250.0V250.0L75.00 30.0V118.0Z`, `class="series-0 alone" cx="0.00%" cy="206.0"`,
	} {
		if !strings.Contains(svg, want) || strings.Contains(svg, "NaN") {
			t.Errorf("no %s in %s", want, svg)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `"><script>alert('&')</script>`
	var file strings.Builder
	c := Chart{Title: text, Labels: []string{text}, Series: []Series{{text, []Point{{Y: 1, Note: text}}}, {Name: "\x00\xff\uffff"}}}
	if err := WriteFile(&file, c, Chart{}); err != nil {
		t.Fatal(err)
	}
	for svg, want := range map[string]int{file.String(): 4, c.Inline(): 2} {
		found := 0
		for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			if data, ok := token.(xml.CharData); ok && slices.Equal(data, []byte(text)) {
				found++
			}
		}
		if found != want {
			t.Errorf("the text is there %d times, want %d: %s", found, want, svg)
		}
	}
}
