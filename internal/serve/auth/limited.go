package auth

import (
	"slices"

	"github.com/uniques-dev/uniques/api"
)

// Limited is a token for one job, which the store has. It has its roles only on some resources.
type Limited api.Token

// May reports whether the token has one of some roles on a resource. An empty name stands for all of a kind, and an
// empty kind for the whole store.
func (t *Limited) May(needs Role, kind, name string) bool {
	has := func(role Role, right string) bool { return needs&role != 0 && slices.Contains(t.Can, right) }
	if !has(Reader, api.CanRead) && !has(Writer, api.CanWrite) && !has(Admin, api.CanAdmin) {
		return false
	}
	return slices.ContainsFunc(t.On, func(resource string) bool {
		return resource == "*" || resource == kind+"/*" || resource == kind+"/"+name
	})
}

// MayScrape reports whether the token may read the metrics.
func (t *Limited) MayScrape() bool {
	return slices.Contains(t.Can, api.CanMetrics) || t.May(Reader, "", "")
}

// MayReadSet reports whether the token may read every stream and list of an expression.
func (t *Limited) MayReadSet(set api.Set) bool {
	if set.Stream != "" && !t.May(Reader, "streams", set.Stream) || set.List != "" && !t.May(Reader, "lists", set.List) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(set.All, set.Any, set.None), func(part api.Set) bool { return !t.MayReadSet(part) })
}
