package render

import (
	"strings"

	"github.com/uniques-dev/uniques/api"
)

// Tokens is the columns of a token. Its secret is empty unless it has just been made.
var Tokens = Columns[api.Token]{[]string{"name", "can", "on", "secret"}, 4, func(t api.Token, _ Style) []string {
	return []string{t.Name, strings.Join(t.Can, " "), strings.Join(t.On, " "), t.Secret}
}}
