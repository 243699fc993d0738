package dashboard

import (
	"net/http"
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
