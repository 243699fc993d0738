package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
	"github.com/uniques-dev/uniques/internal/input/weblog"
)

// plan is a selection bound to one file. Its numbers index a row's values.
type plan struct {
	names     []string
	newParser func() record.Parser
	ids       []idPlan
	groups    [][]int
	filters   []int
	time      []int
	clock     timestamp.Parser
	isWebLog  bool
	sample    []byte // the first records
}

type idPlan struct {
	slots   []int
	rules   idrule.Rules
	inTable bool // a spreadsheet or a database may have written the id
}

func (p *plan) slots(names ...string) []int {
	slots := make([]int, len(names))
	for i, name := range names {
		if !slices.Contains(p.names, name) {
			p.names = append(p.names, name)
		}
		slots[i] = slices.Index(p.names, name)
	}
	return slots
}

// bind makes the plan for a source whose layout is known. The sample starts with its first record.
func (r *Reader) bind(s *Source, sample []byte) error {
	if err := r.makePlan(s, sample); err != nil {
		return withLogAdvice(err, s, sample)
	}
	return r.checkDefaultID(s, sample)
}

func (r *Reader) makePlan(s *Source, sample []byte) error {
	selection, options := &r.selection, &r.options
	web, isWebLog := s.layout.(*weblog.Log)
	if options.TrustProxy != nil && !isWebLog && r.main == nil {
		return errors.New("--trust-proxy is for web logs, and this is not one")
	}
	p := &plan{isWebLog: isWebLog, sample: sample}
	for _, id := range selection.IDs {
		id, err := r.idFor(s, id, sample)
		if err != nil {
			return err
		}
		if isWebLog && slices.ContainsFunc(id.Fields, isClientField) {
			if hint := weblog.ProxyHint(web, sample); hint != "" {
				r.warn(s, hint)
			}
		}
		p.ids = append(p.ids, idPlan{p.slots(id.Fields...), id.Rules, !options.Raw && !isWebLog && s.Format != JSON})
	}
	if err := r.conform(s, slices.Contains(p.names, record.Whole)); err != nil {
		return err
	}
	for _, fields := range selection.Groups {
		p.groups = append(p.groups, p.slots(fields...))
	}
	for _, filter := range selection.Where {
		p.filters = append(p.filters, p.slots(filter.Field)...)
	}
	if at := slices.Index(p.names, selection.SoleColumn); at >= 0 && selection.SoleColumn != "" && !s.HasFields() {
		p.names[at] = record.Whole
	}
	// An unknown field is the likelier slip, so it is reported before a missing time.
	var err error
	if p.newParser, err = s.layout.Bind(p.names); err != nil {
		return err
	}
	if selection.Times && (len(idrule.Trim(sample)) > 0 && string(idrule.Trim(sample)) != "[]" || !s.chunker.atEOF) {
		if err := r.bindTime(s, p, sample); err != nil {
			return err
		}
	}
	if s.isWorkbook {
		newParser := p.newParser
		p.newParser = func() record.Parser { return sheetParser{newParser(), selection.Text} }
	}
	s.plan = p
	r.compareFloatIDs(s)
	r.warnOfSpellings(s, sample)
	return r.expectFields(s, sample)
}

func isClientField(name string) bool { return strings.EqualFold(name, "ip") }

// idFor fills in the fields of an id that has none, and adapts a list's to its columns.
func (r *Reader) idFor(s *Source, id ID, sample []byte) (ID, error) {
	_, isWebLog := s.layout.(*weblog.Log)
	if len(id.Fields) == 0 {
		id.Fields = []string{record.Whole}
		if r.selection.ClientByDefault && (isWebLog || r.main != nil && r.main.plan.isWebLog) {
			id.Fields = []string{"ip"}
		}
	}
	if r.main == nil {
		return id, nil
	}
	if r.main.plan.isWebLog && len(id.Fields) == 1 && isClientField(id.Fields[0]) {
		spelling, _ := idrule.Parse([]string{"ip"}) // a known rule
		id.Rules = append(spelling, id.Rules...)
	}
	var err error
	id.Fields, err = r.listFields(s, id.Fields, sample)
	return id, err
}

// conform lets the records of a later file stand beside those of the first.
func (r *Reader) conform(s *Source, wholeRecords bool) error {
	first := r.first
	if r.main != nil {
		first = r.main
	}
	if first == nil || first.layout == nil || !wholeRecords && !r.selection.Text {
		return nil
	}
	if s.Format == Parquet || first.Format == Parquet {
		return r.conformParquet(s, first)
	}
	own, isTable := s.layout.(*csv.Table)
	shape, firstIsTable := first.layout.(*csv.Table)
	if isTable && firstIsTable && len(own.Fields()) > 1 {
		return own.Conform(shape, r.selection.Text)
	}
	// Lines are lines, unless a header or a bracket gives them a meaning.
	plain := func(s *Source) bool { return !s.IsArray && (len(s.Header) == 0 || len(s.layout.Fields()) == 1) }
	if r.selection.Text && s.Format != first.Format && (!plain(s) || !plain(first) || !wholeRecords && len(s.layout.Fields()) > 1) {
		return fmt.Errorf("it is %s, but %s is %s; one output cannot hold both", s.Format, first.Name, first.Format)
	}
	return nil
}

func (r *Reader) bindTime(s *Source, p *plan, sample []byte) (err error) {
	options := &r.options
	fields := options.TimeFields
	if len(fields) == 0 {
		fields, err = findTimeFields(s.layout, sample, p.names, options.TimeLayout)
		if at, _ := record.FindName(s.layout.Fields(), r.selection.TimeHint); at >= 0 && r.selection.TimeHint != "" && len(fields) < 2 {
			fields, err = []string{r.selection.TimeHint}, nil
		}
		if errors.Is(err, errNoTimeField) && r.selection.TimeOptional {
			r.warn(s, "no field looks like a time, so the events count as of now; name one with --time")
			return nil
		} else if err != nil {
			return err
		}
	}
	p.clock = timestamp.Parser{Zone: options.Zone, Layout: options.TimeLayout}
	if s.Format == W3C && isWebTime(fields) {
		p.clock.Zone = weblog.W3cZone(s.layout, options.Zone)
	}
	if options.TimeLayout == "" {
		if p.clock.Order, err = s.settleOrder(sample, fields, options); err != nil {
			return err
		}
	}
	p.time = p.slots(fields...)
	p.newParser, err = s.layout.Bind(p.names)
	return err
}

func isWebTime(fields []string) bool { return len(fields) == 1 && strings.EqualFold(fields[0], "time") }

// expectFields notes the JSON fields that must turn up in some record. Tables are checked when they are bound.
func (r *Reader) expectFields(s *Source, sample []byte) error {
	objects, isJSON := record.Unwrap(s.layout).(*json.Layout)
	for _, name := range s.plan.names {
		if table := s.asParquet(); table != nil && table.Rows > 0 && table.IsInside(name) {
			r.expected = append(r.expected, expectedField{s.Name, record.UnknownFieldError{Name: name, Fields: table.Fields()}})
			continue
		}
		known, _ := record.FindName(s.layout.Fields(), name) // two of a name are both there
		if name == record.Whole || !isJSON || known >= 0 {
			r.seen.Add(name)
			continue
		}
		if len(objects.Fields()) == 0 && len(idrule.Trim(sample)) <= len("[]") {
			continue
		}
		unknown := record.UnknownFieldError{Name: name, Fields: s.layout.Fields()}
		if r.inputs.isSingle() && s.chunker.atEOF && objects.Lacks(name, sample) {
			return &unknown
		}
		if r.expected = append(r.expected, expectedField{s.Name, unknown}); s.chunker.live && !s.chunker.atEOF {
			r.notify(fmt.Sprintf("%s: so far %v", s.Name, &unknown))
		}
	}
	return nil
}
