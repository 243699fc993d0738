package streamcmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/render"
)

// webFlags are a stream's setting web.
type webFlags struct {
	origins []string
	counter bool
}

func (f *webFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.origins, "origin", nil, "let the pages of this `site` report views with no token, and count by page; repeat it for several, or give none to close")
	cmd.Flags().BoolVar(&f.counter, "counter", false, "let anyone read the totals of the site and of each page")
}

func (f *webFlags) apply(cmd *cobra.Command, s api.StreamSettings) api.StreamSettings {
	changed := cmd.Flags().Changed
	if !changed("origin") && !changed("counter") {
		return s
	}
	web := *cmp.Or(s.Web, &api.Web{})
	if changed("origin") {
		web.Origins = f.origins
	}
	if changed("counter") {
		web.Counter = f.counter
	}
	if slices.Equal(web.Origins, []string{"none"}) {
		web = api.Web{}
	}
	if len(web.Origins) > 0 && stream.IndexOf(s.By, stream.PageField) < 0 {
		s.By = append(slices.Clip(s.By), stream.PageField)
	}
	s.Web = &web
	return s
}

func NewHitCommand() *cobra.Command {
	var hit api.Hit
	cmd := call.Silent("hit STREAM ORIGIN VISITOR", "Report a page view, as the script on a website does", func(c ops.Operations, ctx context.Context, args []string) error {
		hit.Visitor = args[2]
		return c.Hit(ctx, args[0], args[1], hit)
	})
	cmd.Example = "  uniques hit site https://blog.example v1 --page /about"
	cmd.Flags().StringVar(&hit.Page, "page", "/", "the `page` that was viewed")
	cmd.Flags().StringVar(&hit.Referer, "referer", "", "the `site` that led to it")
	return cmd
}

func NewCounterCommand() *cobra.Command {
	var page string
	var asBadge bool
	return call.Spec{
		Use: "counter STREAM", Short: "Show a website's public counter", Example: "  uniques counter site --page /about",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&page, "page", "", "also show the totals of this `page`")
			cmd.Flags().BoolVar(&asBadge, "badge", false, "write an SVG image of the visitors")
		},
		Run: func(r call.Request) error {
			counter, err := r.Counter(r.Ctx, r.Args[0], page)
			switch {
			case err != nil:
				return err
			case asBadge:
				return render.Badge(r.Out, counter)
			case page != "" && counter.Page == nil:
				r.Warn("the stream has no dimension page, so there are only the site's totals")
			}
			return render.Counter(r.Out, counter, r.Style)
		},
	}.Command()
}
