package unpack

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// shownNames is how many of an archive's files a message lists.
	shownNames = 10
	// shownNameBytes is how much of a name is shown. A tar allows a megabyte.
	shownNameBytes = 300
)

// CheckPatterns refuses a malformed pattern for entries.
//
// A pattern has the shell's *, ? and [a-z], but these also match a slash, as in
// unzip and tar. It may leave out the folders above, and one that names a folder
// or an inner archive chooses all that is in it.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("cannot read the pattern %q: want one such as '*.csv'", pattern)
		}
	}
	return nil
}

// isChosen reports whether an entry is to be read. With no patterns, all are but the hidden ones.
func isChosen(entryPath string, patterns []string) bool {
	if len(patterns) == 0 {
		return !isHidden(entryPath)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// As in a shell, a hidden file must be asked for.
		return matches(pattern, entryPath) && (!isHidden(entryPath) || isHidden(cleanPath(pattern)))
	})
}

// isHidden is for what systems leave beside the user's files, such as .DS_Store and ._access.log.
func isHidden(entryPath string) bool {
	return strings.HasPrefix(path.Base(entryPath), ".") || strings.Contains("/"+entryPath+"/", "/__MACOSX/")
}

func matches(pattern, entryPath string) bool {
	// A byte that no name has stands in for the slash, at which path.Match would stop.
	const slash = "\x00"
	pattern = strings.ReplaceAll(path.Clean("/"+pattern), "/", slash)
	name := strings.ReplaceAll("/"+entryPath+"/", "/", slash)
	matched, _ := path.Match("*"+pattern+slash+"*", name) // a malformed pattern matches nothing
	// A name such as report[1].csv also stands for itself.
	return matched || strings.Contains(name, pattern+slash)
}

// hasArchiveName reports whether an entry is worth a look inside, although no pattern chooses it.
func hasArchiveName(entryPath string) bool {
	name := strings.ToLower(path.Base(entryPath))
	return strings.Contains(name, ".tar.") || slices.Contains([]string{".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tzst"}, path.Ext(name))
}

// cleanPath gives one spelling to ./a/b, /a/b and the a\b of some Windows tools.
func cleanPath(name string) string {
	return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
}

// printable escapes whatever in a name could break a line or steer a terminal.
func printable(name string) string {
	if len(name) > shownNameBytes {
		name = strings.ToValidUTF8(name[:shownNameBytes], "") + "…"
	}
	quoted := strconv.QuoteToGraphic(name)
	return quoted[1 : len(quoted)-1]
}

// describeNoMatch says why nothing in an archive was read.
func describeNoMatch(patterns, passedOver []string) string {
	if len(passedOver) > shownNames {
		passedOver = append(passedOver[:shownNames:shownNames], "and more")
	}
	names := strings.Join(passedOver, ", ")
	switch {
	case len(patterns) == 0 && names == "":
		return "the archive has no files"
	case len(patterns) == 0:
		return "the archive has only hidden files, which --entry can choose: " + names
	}
	message := "no file in the archive matches --entry " + printable(strings.Join(patterns, " or "))
	if names != "" {
		message += "; it has " + names
	}
	return message
}
