package dashboard

import (
	"maps"
	"net/url"
	"slices"
)

// address is the parameters of a view. Those that the API has too mean the same here, and unknown ones are ignored.
type address struct{ url.Values }

var rangeParameters = []string{"last", "from", "to"}

// keeping returns the address with only these parameters.
func (a address) keeping(names ...string) address {
	kept := maps.Clone(a.Values)
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return address{kept}
}

// with returns the address with a parameter changed. Empty values are left out.
func (a address) with(name string, values ...string) address {
	changed := url.Values{}
	maps.Copy(changed, a.Values)
	changed[name] = nonEmpty(values)
	if len(changed[name]) == 0 {
		delete(changed, name)
	}
	return address{changed}
}

func (a address) without(names ...string) address {
	for _, name := range names {
		a = a.with(name)
	}
	return a
}

// link is relative, so that the dashboard also works under a proxy's path.
func (a address) link() string { return "./?" + a.Encode() }

func nonEmpty(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

// choice is a link among others, of which one may be the current view.
type choice struct {
	Name, Link string
	IsCurrent  bool
}

// menu is choices that fold away behind the current one.
type menu struct {
	Label, Current string
	Choices        []choice
}

// choices returns a link for each value of a parameter.
func (a address) choices(name, current string, values []string) (choices []choice) {
	for _, value := range values {
		choices = append(choices, choice{value, a.with(name, value).link(), value == current})
	}
	return choices
}
