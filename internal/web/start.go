package web

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/jsontext"
	"github.com/uniques-dev/uniques/internal/stream"
)

// start is what shows while there is no data: commands that send some.
type start struct {
	Stream     string // empty if there is none
	NeedsToken bool
	Steps      []step
}

type step struct{ Purpose, Commands string }

func (v *visit) firstSteps() *start {
	server, curl := "", "curl "
	if v.origin != client.DefaultServer {
		server = " --server " + shellWord(v.origin)
	}
	if v.NeedsToken {
		curl += `-H "Authorization: Bearer $UNIQUES_TOKEN" `
	}
	name, fields, flags, send := v.stream.Name, slices.Concat(v.stream.ID, v.stream.By), "", ""
	if name == "" {
		name, fields, flags = "site", []string{"user", "page"}, " --by path"
		send = "uniques stream create site --id user --by page" + server + "\n"
	}
	var members []string
	for _, field := range stream.Fields(strings.Join(fields, ",")) {
		if member := string(jsontext.AppendString(nil, field)) + `:"1"`; !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	send += curl + shellWord(v.origin+"/v1/streams/"+url.PathEscape(name)+"/events") + " -d " + shellWord("{"+strings.Join(members, ",")+"}")
	file := step{"Or count a file that has those fields", "uniques ingest" + server + " -- " + shellWord(name) + " events.csv"}
	if flags != "" {
		file = step{"Or count a web server's log", "uniques ingest web access.log" + flags + server}
	} else if name[0] != '-' {
		file.Commands = "uniques ingest " + shellWord(name) + " events.csv" + server
	}
	return &start{v.stream.Name, v.NeedsToken, []step{{"Send an event", send}, file, {"Or look around a demo, which has a store of its own", "uniques serve --demo --listen 127.0.0.1:8648"}}}
}

var plainWord = regexp.MustCompile(`^[\w./:%-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
