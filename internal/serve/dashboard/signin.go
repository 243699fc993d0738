package dashboard

import (
	"net/http"
	"net/url"
	"strings"
)

// signIn is the form that asks for the token.
type signIn struct {
	View       string
	WasRefused bool
}

// WriteSignIn writes the form, which posts "token", and as "view" the query to return to.
func WriteSignIn(w http.ResponseWriter, view string, wasRefused bool) {
	status := http.StatusOK
	if wasRefused {
		status = http.StatusUnauthorized
	}
	(&page{Title: "Sign in", SignIn: &signIn{view, wasRefused}}).write(w, status)
}

// thenDownload is a parameter that shows a view, and then downloads its CSV.
const thenDownload = "then_download"

// LinkAfterSignIn returns where to go, given the form's view. A link straight to a file would leave the form on the screen.
func LinkAfterSignIn(view string) string {
	values, _ := url.ParseQuery(view) // what can be read of it will do
	to := address{values}
	if to.Has("download") {
		to = to.without("download").with(thenDownload, "csv")
	}
	return strings.TrimSuffix(to.link(), "?")
}
