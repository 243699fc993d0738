package queryflags

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/usage"
)

const SetHelp = `The set is the ids that are in every --all, in some --any, and in no --none. Each
takes list=NAME, or a stream and after commas any of id=, from=, to=, last= and F=V,
and on an exact stream min_days=N, max_days=N, streak=N and first.
--id, --where and the range flags apply to each set that does not say otherwise.
For anything nested, give the expression as JSON, or - to read it from standard input.`

// Set make an expression.
type Set struct {
	all, any, none []string
	shared         Selection
}

func (s *Set) Register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.all, "all", nil, "ids must be in this `set`")
	cmd.Flags().StringArrayVar(&s.any, "any", nil, "ids must be in this `set` or another --any")
	cmd.Flags().StringArrayVar(&s.none, "none", nil, "ids must not be in this `set`")
	s.shared.Register(cmd)
}

func (s *Set) given() bool { return len(s.all)+len(s.any)+len(s.none) > 0 }

func (s *Set) Expression(cmd *cobra.Command, args []string) (set api.Set, err error) {
	if (len(args) > 0) == s.given() {
		return set, usage.WrongCall("give the set either with --all, --any and --none, as in --all list=NAME, or as JSON")
	}
	if len(args) > 0 {
		text := io.Reader(strings.NewReader(args[0]))
		if args[0] == "-" {
			text = cmd.InOrStdin()
		}
		decoder := json.NewDecoder(text)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&set); err != nil {
			return set, usage.Wrong(fmt.Errorf("cannot read the expression as JSON: %w; for a plain set, give --all STREAM or --all list=NAME", err))
		}
	}
	for sets, texts := range map[*[]api.Set][]string{&set.All: s.all, &set.Any: s.any, &set.None: s.none} {
		for _, text := range texts {
			part, err := parseSet(text)
			if err != nil {
				return set, usage.Wrong(err)
			}
			*sets = append(*sets, part)
		}
	}
	share(&set, s.shared.Selection())
	return set, nil
}

// parseSet reads "list=vip" or "site,id=user,page=/,last=7d". "where=F=V" is for a dimension with one of those names.
func parseSet(text string) (api.Set, error) {
	if name, isList := strings.CutPrefix(text, "list="); isList {
		return api.Set{List: name}, nil
	}
	terms := strings.Split(text, ",")
	set := api.Set{Stream: terms[0]}
	texts := map[string]*string{"id": &set.ID, "from": &set.From, "to": &set.To, "last": &set.Last}
	days := map[string]**int{"min_days": &set.MinDays, "max_days": &set.MaxDays, "streak": &set.Streak}
	for _, term := range terms[1:] {
		name, value, _ := strings.Cut(term, "=")
		switch {
		case texts[name] != nil:
			*texts[name] = value
		case days[name] != nil:
			n, err := strconv.Atoi(value)
			if err != nil {
				return set, fmt.Errorf("cannot read %q: want a number of days, as in %s=3", term, name)
			}
			*days[name] = &n
		case term == "first" || term == "first=true" || term == "first=false":
			set.First = value != "false"
		default:
			set.Where = append(set.Where, strings.TrimPrefix(term, "where="))
		}
	}
	return set, nil
}

// share gives each stream's set the parts of a selection that it lacks.
func share(set *api.Set, shared api.Selection) {
	for _, sets := range [][]api.Set{set.All, set.Any, set.None} {
		for i := range sets {
			share(&sets[i], shared)
		}
	}
	if set.Stream == "" {
		return
	}
	set.ID = cmp.Or(set.ID, shared.ID)
	if set.Where == nil {
		set.Where = shared.Where
	}
	if set.From+set.To+set.Last == "" {
		set.From, set.To, set.Last = shared.From, shared.To, shared.Last
	}
}
