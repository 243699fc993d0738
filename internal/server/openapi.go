package server

import (
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/uniques-dev/uniques/client"
)

// eventsType stands for a body of events, whose fields are the stream's own.
var eventsType = reflect.TypeFor[client.Event]()

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// openAPI describes the routes from their table and their Go types.
func (s *Server) openAPI(w http.ResponseWriter, _ *http.Request) {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0", Info: &huma.Info{Title: "uniques", Version: s.Version},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}},
	}
	for _, r := range s.routes() {
		document.AddOperation(describe(r, schemas))
	}
	schemas.Map()["Error"].Required = []string{"title", "status", "detail"}
	writeJSON(w, "application/json", http.StatusOK, document)
}

func describe(r route, schemas huma.Registry) *huma.Operation {
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		if t == nil {
			return nil
		}
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(t, true, "")}}
	}
	text := &huma.Schema{Type: huma.TypeString}
	op := &huma.Operation{
		Method: r.method, Path: strings.TrimSuffix(r.path, "{$}"), OperationID: r.id, Summary: r.summary,
		Description: "Where tokens are set, it needs " + r.role.String() + ".",
		Responses: map[string]*huma.Response{
			strconv.Itoa(r.status): {Description: http.StatusText(r.status), Content: content("application/json", r.reply)},
			"default":              {Description: "A refusal or a failure", Content: content(problemType, reflect.TypeFor[client.Error]())},
		},
	}
	if r.role != anyone {
		op.Security = []map[string][]string{{"token": {}}}
	}
	for _, match := range pathParameter.FindAllStringSubmatch(r.path, -1) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: text})
	}
	for _, name := range r.parameters {
		p := &huma.Param{Name: name, In: "query", Description: parameters[name].doc, Schema: text}
		if parameters[name].repeats {
			p.Schema = &huma.Schema{Type: huma.TypeArray, Items: text}
		} else if parameters[name].isNumber {
			p.Schema = &huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0)}
		} else if parameters[name].isBoolean {
			p.Schema = &huma.Schema{Type: huma.TypeBoolean}
		}
		op.Parameters = append(op.Parameters, p)
	}
	if r.request == eventsType {
		event := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
		op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			"application/json":     {Schema: &huma.Schema{OneOf: []*huma.Schema{event, {Type: huma.TypeArray, Items: event}}}},
			"application/x-ndjson": {Schema: text},
		}}
		op.Parameters = append(op.Parameters,
			&huma.Param{Name: client.FileStepHeader, In: "header", Schema: text, Description: "Sent by uniques ingest, to keep its place in a file."})
	} else if r.request == fileType {
		op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}}
	} else if r.request != nil {
		op.RequestBody = &huma.RequestBody{Required: true, Content: content("application/json", r.request)}
	}
	if r.method == http.MethodPost && r.role&(writer|admin) != 0 && r.role&reader == 0 {
		op.Parameters = append(op.Parameters,
			&huma.Param{Name: "Idempotency-Key", In: "header", Schema: text, Description: "For 24 hours, a repeat changes nothing and gets the first reply."})
	}
	return op
}
