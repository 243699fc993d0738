//go:build !amd64

package idset

func turnOver(members, last, seen *part) Turnover { return turnOverPortably(members, last, seen) }
