package input

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
	"github.com/uniques-dev/uniques/internal/input/weblog"
)

var timeName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:time|date|stamp|epoch|created|updated|时间|日期|^(ts|t|dt|day|when|at|msec)$|[ _.](at|ts|on|ms)$)|[a-z]At$`)
})

var errNoTimeField = errors.New("no field looks like a time")

// findTimeFields returns the one field that holds times, or a date and a time of day that make one.
func findTimeFields(l record.Layout, sample []byte, others []string, layout string) ([]string, error) {
	if web, ok := l.(*weblog.Log); ok && web.HasTime() {
		return []string{"time"}, nil
	}
	fields := l.Fields()
	var times, clocks, numbers []string
	for i, field := range fields {
		if field == "" || slices.Index(fields, field) != i {
			continue
		}
		switch kind := timeKindOf(l, sample, field, layout); {
		case kind == kindClock:
			clocks = append(clocks, field)
		case kind == kindDate, kind == kindNumber && timeName().MatchString(field):
			times = append(times, field)
		case kind == kindNumber:
			// A large number may be a time, but not if it is the id.
			if at, _ := record.FindName(others, field); at < 0 && !isCommonName(field) {
				numbers = append(numbers, field)
			}
		}
	}
	if len(times) == 0 {
		times = numbers
	}
	if len(times) == 0 {
		// A field with the name for it will say what is wrong with its values.
		times = slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return !timeName().MatchString(field) })
		clocks = nil
	}
	switch {
	case len(times) == 0:
		return nil, fmt.Errorf("%w; name one with --time, and its layout with --time-format; the fields are %.1000s", errNoTimeField, strings.Join(fields, ", "))
	case len(times) > 1:
		return nil, fmt.Errorf("%s each look like the time; choose with --time", strings.Join(times, " and "))
	case len(clocks) == 1 && timeKindOf(l, sample, times[0], "") == kindDate && !hasClock(l, sample, times[0]):
		return []string{times[0], clocks[0]}, nil
	}
	return times, nil
}

type timeKind int

const (
	kindOther timeKind = iota
	kindDate
	kindClock
	kindNumber // a Unix time or a compact date
)

// timeKindOf returns what most of a field's sampled values are.
func timeKindOf(l record.Layout, sample []byte, field, layout string) timeKind {
	parser := timestamp.Parser{Zone: time.UTC, Layout: layout}
	var counts [kindNumber + 1]int
	total := 0
	_ = record.EachSampled(l, sample, []string{field}, func(values [][]byte) { // a field that does not bind has no times
		value := values[0]
		if len(value) == 0 {
			return
		}
		total++
		switch _, err := parser.Parse(value); {
		case err == nil && layout == "" && timestamp.IsNumber(value):
			counts[kindNumber]++
		case err == nil || errors.Is(err, timestamp.ErrOrder):
			counts[kindDate]++
		case timestamp.IsClock(value):
			counts[kindClock]++
		}
	})
	switch {
	case counts[kindClock]*2 > total:
		return kindClock
	case (counts[kindDate]+counts[kindNumber])*2 <= total:
		return kindOther
	case counts[kindDate] > 0:
		return kindDate
	}
	return kindNumber
}

func hasClock(l record.Layout, sample []byte, field string) (found bool) {
	_ = record.EachSampled(l, sample, []string{field}, func(values [][]byte) { // the field has bound before
		found = found || timestamp.HasClock(values[0])
	})
	return found
}

// dateSurvey gathers what a file's times say of how they are to be read.
type dateSurvey struct {
	example map[timestamp.Order]string // for Unsettled, a date that needs an order
	total   int
	hours   int // such as 2026070110
}

func (s *dateSurvey) add(value []byte) {
	if order, needsOrder := timestamp.Evidence(value); order != timestamp.Unsettled || needsOrder {
		if s.example[order] == "" {
			s.example[order] = string(value)
		}
	}
	s.total++
	if len(value) == len("2026070110") && value[0] == '2' && value[1] == '0' {
		if _, err := (&timestamp.Parser{Zone: time.UTC, Layout: timestamp.HourLayout}).Parse(value); err == nil {
			s.hours++
		}
	}
}

func (s *dateSurvey) order() timestamp.Order {
	for _, order := range []timestamp.Order{timestamp.DayFirst, timestamp.MonthFirst} {
		if s.example[order] != "" {
			return order
		}
	}
	return timestamp.Unsettled
}

// settleOrder finds whether the file puts day or month first. If the sample does
// not say, it reads on until a date does, and keeps what it read for the real pass.
func (s *Source) settleOrder(sample []byte, fields []string, options *Options) (timestamp.Order, error) {
	survey := dateSurvey{example: map[timestamp.Order]string{}}
	if err := record.EachSampled(s.layout, sample, fields, func(values [][]byte) { survey.add(values[0]) }); err != nil {
		return 0, err
	}
	dayFirst, monthFirst := survey.example[timestamp.DayFirst], survey.example[timestamp.MonthFirst]
	switch {
	case survey.hours > 0 && survey.hours == survey.total:
		return 0, fmt.Errorf("the times could be hours or Unix seconds; pass --time-format %s or --time-format %%s", timestamp.HourLayout)
	case dayFirst != "" && monthFirst != "":
		return 0, fmt.Errorf("%q has the day first, but %q the month; choose with --time-format", dayFirst, monthFirst)
	case survey.order() != timestamp.Unsettled || survey.example[timestamp.Unsettled] == "":
		return survey.order(), nil
	}
	if err := s.surveyRest(&survey, fields, options); err != nil {
		return 0, err
	}
	if survey.order() == timestamp.Unsettled {
		example := survey.example[timestamp.Unsettled]
		return 0, fmt.Errorf("day and month could swap in %q, and no date in the file settles it; pass --time-format '%s' or '%s'",
			example, suggestLayout(example, "%d", "%m", len(fields)), suggestLayout(example, "%m", "%d", len(fields)))
	}
	return survey.order(), nil
}

func (s *Source) surveyRest(survey *dateSurvey, fields []string, options *Options) error {
	if table := s.asParquet(); table != nil {
		return table.EachRow(fields, func(values [][]byte) bool {
			survey.add(values[0])
			return survey.order() == timestamp.Unsettled
		})
	}
	newParser, err := s.layout.Bind(fields)
	if err != nil {
		return err
	}
	kept := options.Temp.NewBuffer()
	ahead := s.chunker
	ahead.r, ahead.layout = io.TeeReader(s.chunker.r, kept), rewindable(s.layout)
	defer func() { s.chunker.r = io.MultiReader(io.NewSectionReader(kept, 0, kept.Size()), s.chunker.r) }()
	p, r := newParser(), record.Row{Values: make([][]byte, len(fields))}
	for c := (record.Chunk{}); survey.order() == timestamp.Unsettled; {
		c, err = ahead.next(c.Buffer())
		if c.Release != nil {
			c.Release() // no worker has started on this file
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		p.Begin(c.Section)
		r.Scratch = r.Scratch[:0]
		for data := c.Data; len(data) > 0 && survey.order() == timestamp.Unsettled; {
			n, err := p.Parse(data, &r)
			if data = data[n:]; err == nil {
				survey.add(r.Values[0])
			}
		}
	}
	return nil
}

// rewindable returns a layout that can cut ahead without moving the original on.
func rewindable(l record.Layout) record.Layout {
	if state, ok := record.Unwrap(l).(record.Stateful); ok {
		return state.Copy()
	}
	return l
}

var timeWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+|(?i:[ap]m)`)
})

// suggestLayout writes the strftime layout of an example whose date has three numbers.
func suggestLayout(example, first, second string, fields int) string {
	codes := []string{first, second, "%Y", "%H", "%M", "%S", "%f"}
	if strings.HasSuffix(strings.ToUpper(example), "M") {
		codes[3] = "%I"
	}
	at := -1
	layout := timeWords().ReplaceAllStringFunc(example, func(word string) string {
		switch at++; {
		case word[0] > '9':
			return "%p"
		case at == 2 && len(word) == 2:
			return "%y"
		case at < len(codes):
			return codes[at]
		}
		return word
	})
	if fields > 1 {
		layout += " %H:%M:%S"
	}
	return layout
}
