// Package api has the requests, replies and errors of every operation of uniques.
//
// It is the language that the other parts share. The engine answers in these types, the
// HTTP server writes them as JSON, and package client reads them back. It does no work
// of its own, and none of its types is a format on disk.
package api
