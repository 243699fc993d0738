// Package urlquery carries a request of package api in the query of a URL. The client encodes
// with it, and the server decodes and describes with it, so a parameter is declared just once:
// as a field with a query tag.
//
// A field is a string, a []string (a parameter that repeats), an int from 1, a bool or a *bool.
// The fields of an embedded struct count as the request's own.
package urlquery

import (
	"cmp"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
)

// Parameter is one field of a request.
type Parameter struct {
	Name, Doc string
	Kind      reflect.Kind
	index     []int
}

// Parameters lists those of a request's type. A nil type has none.
func Parameters(request reflect.Type) (all []Parameter) {
	if request == nil {
		return nil
	}
	for _, field := range reflect.VisibleFields(request) {
		if name := field.Tag.Get("query"); name != "" {
			all = append(all, Parameter{name, field.Tag.Get("doc"), field.Type.Kind(), field.Index})
		}
	}
	return all
}

// Encode returns a request's query with its question mark, or "". It leaves out zero values.
func Encode[Request any](request Request) string {
	values := url.Values{}
	for _, p := range Parameters(reflect.TypeFor[Request]()) {
		field := reflect.ValueOf(request).FieldByIndex(p.index)
		switch {
		case field.IsZero():
		case p.Kind == reflect.Slice:
			values[p.Name] = field.Interface().([]string)
		default:
			values.Set(p.Name, fmt.Sprint(reflect.Indirect(field)))
		}
	}
	return strings.TrimSuffix("?"+values.Encode(), "?")
}

// Parse reads a query. It refuses a parameter that is not known, or that repeats and may not.
func Parse(query string, known []Parameter) (url.Values, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, api.Invalid("cannot read the parameters: %w", err)
	}
	for name, given := range values {
		at := slices.IndexFunc(known, func(p Parameter) bool { return p.Name == name })
		if at < 0 {
			var names []string
			for _, p := range known {
				names = append(names, p.Name)
			}
			return nil, api.Invalid("unknown parameter %.100q; this route takes %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		if len(given) > 1 && known[at].Kind != reflect.Slice {
			return nil, api.InvalidSetting(name, "give it once")
		}
	}
	return values, nil
}

// Decode makes a request of what [Parse] has read. known must be the parameters of its type.
func Decode[Request any](values url.Values, known []Parameter) (request Request, err error) {
	for _, p := range known {
		if !values.Has(p.Name) {
			continue
		}
		text := values.Get(p.Name)
		switch field := reflect.ValueOf(&request).Elem().FieldByIndex(p.index).Addr().Interface().(type) {
		case *string:
			*field = text
		case *[]string:
			*field = values[p.Name]
		case *int:
			*field, err = strconv.Atoi(text)
			if err != nil || *field < 1 {
				return request, api.InvalidSetting(p.Name, "%.40q is not a number from 1", text)
			}
		case *bool:
			*field, err = strconv.ParseBool(cmp.Or(text, "true"))
		case **bool:
			*field = new(bool)
			**field, err = strconv.ParseBool(cmp.Or(text, "true"))
		}
		if err != nil {
			return request, api.InvalidSetting(p.Name, "%.40q is not true or false", text)
		}
	}
	return request, nil
}
