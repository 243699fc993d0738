// Package api has the requests, replies and errors of every operation of uniques.
//
// It is the language that the other parts share. The engine answers in these types, the
// HTTP server writes them as JSON, and package client reads them back. It does no work
// of its own, and none of its types is a format on disk.
//
// A field's tags give its name in a body (json) or in a URL (query), and its line in the
// OpenAPI document (doc).
package api

// DefaultServer is where a server listens unless it is told otherwise.
const DefaultServer = "http://127.0.0.1:8647"
