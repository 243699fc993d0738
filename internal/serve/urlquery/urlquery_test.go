package urlquery

import (
	"reflect"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
)

func read[Request any](query string) (request Request, err error) {
	known := Parameters(reflect.TypeFor[Request]())
	values, err := Parse(strings.TrimPrefix(query, "?"), known)
	if err != nil {
		return request, err
	}
	return Decode[Request](values, known)
}

// A field with no tag would reach the engine on --data, and be dropped on its way to a server.
func TestEveryFieldCrossesTheNetwork(t *testing.T) {
	crosses[api.SendsUpload](t)
	crosses[api.CountQuery](t)
	crosses[api.ExportQuery](t)
	crosses[api.MemberQuery](t)
	crosses[api.CohortsQuery](t)
	crosses[api.Page](t)
}

func crosses[Request any](t *testing.T) {
	var sent Request
	if query := Encode(sent); query != "" {
		t.Errorf("an empty %T gives %q", sent, query)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(sent)) {
		for _, value := range []any{field.Name + " &=?\xff?", []string{"a,b", field.Name}, 7, true, new(false)} {
			if reflect.TypeOf(value) == field.Type {
				reflect.ValueOf(&sent).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(value))
			}
		}
	}
	if got, err := read[Request](Encode(sent)); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v, %v; want %+v", got, err, sent)
	}
}

func TestMistakesNameTheirParameter(t *testing.T) {
	for query, setting := range map[string]string{"strict=maybe": "strict", "raw=2": "raw", "id=a&id=b": "id"} {
		if _, err := read[api.Upload](query); api.SettingOf(err) != setting {
			t.Errorf("%s: %v", query, err)
		}
	}
	if u, err := read[api.Upload]("header&strict=0"); err != nil || !u.Header || *u.Strict {
		t.Errorf("%+v, %v", u, err)
	}
}
