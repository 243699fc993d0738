package httpapi

import (
	"cmp"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// These stand for bodies that no schema describes.
var (
	eventsType   = reflect.TypeFor[api.Event]()   // events, whose fields are the stream's own
	messagesType = reflect.TypeFor[api.Message]() // what [client.Client.SendMessages] writes
	fileType     = reflect.TypeFor[file]()
)

// file is any file that the commands read, or a backup.
type file struct{}

// openAPI describes the routes from their table and their Go types.
func (s *Server) openAPI(w http.ResponseWriter, _ *http.Request) {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0", Info: &huma.Info{Title: "uniques", Version: s.Version},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}},
	}
	for _, r := range s.routes() {
		op := describe(r, schemas)
		if s.Tokens.IsEmpty() && op.Security != nil {
			op.Security = append(op.Security, map[string][]string{}) // which means that none will do too
		}
		document.AddOperation(op)
	}
	allowNewFields(s.routes(), schemas)
	allowNulls(schemas)
	schemas.Map()["Error"].Required = []string{"title", "status", "detail"}
	writeJSON(w, "application/json", http.StatusOK, document)
}

// allowNewFields lets every object in a reply have more fields, since later releases may add some.
func allowNewFields(routes []route, schemas huma.Registry) {
	replies := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	describeBody(reflect.TypeFor[api.Error](), replies)
	for _, r := range routes {
		describeBody(r.reply, replies)
	}
	for name := range replies.Map() {
		schemas.Map()[name].AdditionalProperties = true
	}
}

// allowNulls lets a pointer to an object be null, which the library does only for other pointers.
func allowNulls(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		for _, field := range reflect.VisibleFields(schemas.TypeFromRef("#/components/schemas/" + name)) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			property := schema.Properties[key]
			if field.Type.Kind() == reflect.Pointer && property != nil && property.Ref != "" {
				schema.Properties[key] = &huma.Schema{Description: property.Description, AnyOf: []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}}
			}
		}
	}
}

func describe(r route, schemas huma.Registry) *huma.Operation {
	method, path, _ := strings.Cut(r.pattern, " ")
	status := cmp.Or(r.status, http.StatusOK)
	op := &huma.Operation{
		Method: method, Path: strings.TrimSuffix(path, "{$}"), OperationID: r.id, Summary: r.summary,
		Description: "Where tokens are set, it needs " + r.role.String() + ".",
		Parameters:  describeParameters(r),
		Responses: map[string]*huma.Response{
			strconv.Itoa(status): {Description: http.StatusText(status), Content: describeBody(r.reply, schemas)},
			"default": {Description: "A refusal or a failure", Content: map[string]*huma.MediaType{
				problemType: {Schema: schemas.Schema(reflect.TypeFor[api.Error](), true, "")},
			}},
		},
	}
	if r.id == "signIn" {
		op.Responses["401"] = &huma.Response{Description: "The form again", Content: map[string]*huma.MediaType{"text/html": {}}}
	}
	if r.role != auth.Anyone {
		op.Security = []map[string][]string{{"token": {}}}
	}
	if r.request != nil {
		op.RequestBody = &huma.RequestBody{Required: r.request != fileType, Content: describeBody(r.request, schemas)}
	}
	return op
}

func describeBody(t reflect.Type, schemas huma.Registry) map[string]*huma.MediaType {
	switch t {
	case nil:
		return nil
	case fileType, messagesType:
		return map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	case eventsType:
		event := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
		return map[string]*huma.MediaType{
			"application/json":     {Schema: &huma.Schema{OneOf: []*huma.Schema{event, {Type: huma.TypeArray, Items: event}}}},
			"application/x-ndjson": {Schema: &huma.Schema{Type: huma.TypeString}},
		}
	}
	return map[string]*huma.MediaType{"application/json": {Schema: schemas.Schema(t, true, "")}}
}

func describeParameters(r route) (all []*huma.Param) {
	text := &huma.Schema{Type: huma.TypeString}
	for segment := range strings.SplitSeq(r.pattern, "/") {
		if strings.HasPrefix(segment, "{") && segment != "{$}" {
			all = append(all, &huma.Param{Name: strings.Trim(segment, "{}"), In: "path", Required: true, Schema: text})
		}
	}
	schemas := map[reflect.Kind]*huma.Schema{
		reflect.String: text, reflect.Slice: {Type: huma.TypeArray, Items: text}, reflect.Int: {Type: huma.TypeInteger, Minimum: new(1.0)},
		reflect.Bool: {Type: huma.TypeBoolean}, reflect.Pointer: {Type: huma.TypeBoolean},
	}
	for _, p := range r.parameters {
		all = append(all, &huma.Param{Name: p.Name, In: "query", Description: p.Doc, Schema: schemas[p.Kind]})
	}
	if r.request == eventsType {
		all = append(all, &huma.Param{Name: api.FileStepHeader, In: "header", Schema: text, Description: "Sent by uniques ingest, to keep its place in a file."})
	}
	if r.isKeyed {
		all = append(all, &huma.Param{
			Name: "Idempotency-Key", In: "header", Required: r.id == "claim", Schema: text,
			Description: "For 24 hours, a repeat changes nothing and gets the first reply.",
		})
	}
	return all
}
