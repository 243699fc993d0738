package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD-PARTY-NOTICES"

// phoneNotice is for data that is built in, though the module that it comes from is not.
const phoneNotice = "The numbering plans of phone numbers are from libphonenumber, Copyright (C) The Libphonenumber Authors,\n" +
	"under the Apache License, Version 2.0, whose text is in the file LICENSE.\n\n"

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// notices returns the licences of each module that the binary links. Most ask to go with every copy.
func notices(env []string) (text []byte, err error) {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}|{{.Dir}}{{end}}{{end}}`
	listed, err := runGo(env, "list", "-deps", "-f", format, mainPackage)
	if err != nil {
		return nil, err
	}
	text = []byte("The Go standard library has the same licence as the golang.org/x modules below.\n\n" + phoneNotice)
	for _, module := range slices.Compact(slices.Sorted(strings.Lines(listed))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(module), "|")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !noticeName.MatchString(e.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", name, dir)
		}
		for _, entry := range entries {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", name, entry.Name(), content)
		}
	}
	return text, nil
}
