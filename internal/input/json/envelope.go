package json

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// An envelope is an object that holds the records in an array, as the replies of most APIs do:
//
//	{"results":[{"user":"u1"},{"user":"u2"}],"next":null}

// document is what the start of a file shows of its first object.
type document struct {
	arrays []array
	leaves []string // the paths of the other values
	end    int      // negative if the object does not end within the sample
}

// array is one that is reached through objects alone.
type array struct {
	path     string
	elements int
	fields   []string // of its first elements
}

// aboutReply matches the keys by which a reply speaks of itself: its pages, its size and how it went.
// It takes whole words only, so "account" is no count.
var aboutReply = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(next|prev|previous|cursor|pag(es|ing|ination)|page.?(no|num|size|token|info|index)|per.?page|total|count|limit|offset|` +
		`more|meta|metadata|links|took|timed_out|shards|max_score|odata|etag|continuation|request.?id|num.?found)($|[^a-z])|` +
		`(^|\.)(page|size|start|first|last|status|ok|code|msg|message|err(ors?|code|msg)|success|kind|object|version|url|done)$`)
})

// FindEnvelope returns the path of the array that holds the records, or "" if the sample's objects are
// themselves the records. Where it cannot be sure of that, it says so in the doubt. named
// is the fields that were asked for, and isWhole says that the sample is the whole file.
func FindEnvelope(sample []byte, named []string, isWhole bool) (path, doubt string, err error) {
	text := idrule.Trim(sample)
	if len(text) == 0 || text[0] != '{' {
		return "", "", nil
	}
	var d document
	d.end = d.read(text, 0, "", 0)
	if d.end == scanInvalid || d.end == scanTooDeep || len(d.arrays) == 0 {
		return "", "", nil
	}
	isAlone := d.end < 0 || isWhole && d.end == len(text)
	hasNamed := func(fields []string) bool {
		return slices.ContainsFunc(named, func(name string) bool {
			at, err := record.FindName(fields, name)
			return at >= 0 || err != nil
		})
	}
	withNamed := d.pathsOf(func(a array) bool { return hasNamed(a.fields) })
	isRecord := hasNamed(d.leaves) || len(withNamed) > 0 && hasNamed(NewLayout(text, true, nil).Fields())
	for _, name := range named {
		array, rest := d.arrayAround(name)
		if array != "" && isAlone && rest != "" && rest[0]-'0' > 9 {
			return "", "", fmt.Errorf("%q is an array; to read its elements as the records, pass --records %[1]s and name the field %s", array, rest)
		}
		isRecord = isRecord || array != ""
	}
	switch {
	case isRecord && isAlone && len(withNamed) > 0:
		return "", doubtAbout(withNamed), nil
	case isRecord:
		return "", "", nil
	case len(withNamed) == 1:
		return withNamed[0], "", nil
	case len(withNamed) > 1:
		return "", "", fmt.Errorf("the records could be in %s; name one with --records", oneOf(withNamed))
	case !isAlone:
		return "", "", nil
	}
	likely := d.likelyArrays()
	if len(likely) == 1 && (d.end < 0 || !slices.ContainsFunc(d.leaves, isData)) {
		return likely[0], "", nil
	}
	return "", doubtAbout(likely), nil
}

var wordInCamelCase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])`) })

func isData(path string) bool {
	return !aboutReply().MatchString(path) && !aboutReply().MatchString(wordInCamelCase().ReplaceAllString(path, "${1}_$2"))
}

func doubtAbout(paths []string) string {
	return fmt.Sprintf("took the whole document as one record; if the records are in the array %s, name it with --records", oneOf(paths))
}

func oneOf(paths []string) string {
	var quoted []string
	for _, path := range paths[:min(len(paths), 5)] {
		quoted = append(quoted, fmt.Sprintf("%.100q", path))
	}
	return strings.Join(quoted, " or ")
}

// likelyArrays prefers arrays of objects to those of bare values, and those to empty ones.
func (d *document) likelyArrays() []string {
	for _, holds := range []func(array) bool{
		func(a array) bool { return len(a.fields) > 0 && isData(a.path) },
		func(a array) bool { return a.elements > 0 && isData(a.path) },
		func(a array) bool { return isData(a.path) },
	} {
		if paths := d.pathsOf(holds); len(paths) > 0 {
			return paths
		}
	}
	return d.pathsOf(func(array) bool { return true })
}

func (d *document) pathsOf(holds func(array) bool) (paths []string) {
	for _, a := range d.arrays {
		if holds(a) {
			paths = append(paths, a.path)
		}
	}
	return paths
}

// arrayAround returns the array that a name such as tags.0 goes by way of, and the rest of the name.
func (d *document) arrayAround(name string) (path, rest string) {
	for _, a := range d.arrays {
		if n := len(a.path); len(name) >= n && strings.EqualFold(name[:n], a.path) && (len(name) == n || name[n] == '.' || name[n] == '[') {
			return a.path, strings.TrimLeft(name[n:], ".[*]")
		}
	}
	return "", ""
}

// read lists the values of the object at an offset, as far as the text goes. It returns the object's end, as Skip does.
func (d *document) read(text []byte, start int, prefix string, depth int) int {
	const maxDepth, maxValues = 4, 1000
	at, c := token(text, start+1, true)
	for c == '"' && len(d.arrays)+len(d.leaves) < maxValues {
		keyEnd, _ := scanString(text, at)
		colon, _ := token(text, keyEnd, true)
		if keyEnd < 0 || peek(text, colon) != ':' {
			break
		}
		path := prefix + string(appendUnescaped(nil, text[at+1:keyEnd-1]))
		at, c = token(text, colon+1, true)
		switch {
		case c == '{' && depth < maxDepth:
			d.read(text, at, path+".", depth+1)
		case c == '[':
			d.arrays = append(d.arrays, readArray(text, at, path))
		default:
			d.leaves = append(d.leaves, path)
		}
		at, c = token(text, Skip(text, at), true)
		if c == ',' {
			at, c = token(text, at+1, true)
		}
	}
	return Skip(text, start)
}

func readArray(text []byte, start int, path string) array {
	a := array{path: path}
	for at, c := token(text, start+1, true); c != ']' && c != 0 && a.elements < record.MaxSampleRecords; {
		a.elements++
		end := Skip(text, at)
		if end < 0 {
			break
		}
		a.fields = appendPaths(a.fields, "", text[at:end])
		at, c = token(text, end, true)
		if c == ',' {
			at, c = token(text, at+1, true)
		}
	}
	return a
}
