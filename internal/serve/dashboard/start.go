package dashboard

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// start is what shows while there is no data: commands that send some.
type start struct {
	Stream     string // empty if there is none
	NeedsToken bool
	Steps      []step
}

type step struct{ Purpose, Commands string }

func (v *visit) firstSteps() *start {
	server := ""
	if v.origin != api.DefaultServer {
		server = " --server " + shellWord(v.origin)
	}
	name := v.stream.Name
	steps := []step{
		{"Send an event", "uniques stream create site --id user --by page" + server + "\n" + v.curl("site", []string{"user", "page"})},
		{"Or count a website. Make a stream that is open to it", "uniques stream create blog --id visitor --by page --origin https://blog.example" + server},
		{"and paste this line into its pages", v.scriptTag("blog")},
		{"Or count a web server's log", "uniques ingest web access.log --by path" + server},
		{"Or look around a demo, which has a store of its own", "uniques serve --demo --listen 127.0.0.1:8648"},
	}
	if name != "" {
		steps = []step{
			{"Send an event", v.curl(name, slices.Concat(v.stream.ID, v.stream.By))},
			{"Or count a file that has those fields", "uniques ingest" + server + " -- " + shellWord(name) + " events.csv"},
			steps[len(steps)-1],
		}
	}
	if web := v.stream.Web; web != nil && len(web.Origins) > 0 {
		steps[0].Purpose = "Or send an event"
		steps = slices.Insert(steps, 0, step{"Paste this line into the pages of " + strings.Join(web.Origins, " and "), v.scriptTag(name)})
	}
	return &start{name, v.NeedsToken, steps}
}

func (v *visit) scriptTag(streamName string) string {
	return `<script defer src="` + html.EscapeString(v.origin) + `/uq.js" data-stream="` + html.EscapeString(streamName) + `"></script>`
}

// curl returns the command that sends one event, with the fields of these ids and dimensions.
func (v *visit) curl(streamName string, names []string) string {
	var members []string
	for _, field := range stream.Fields(strings.Join(names, ",")) {
		if member := string(jsontext.AppendString(nil, field)) + `:"1"`; !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	command := "curl " + shellWord(v.origin+"/v1/streams/"+url.PathEscape(streamName)+"/events") + " -d " + shellWord("{"+strings.Join(members, ",")+"}")
	if v.NeedsToken {
		command += ` -H "Authorization: Bearer $UNIQUES_TOKEN"`
	}
	return command
}

var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w./:%-]+$`)
})

func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
