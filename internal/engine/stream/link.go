package stream

import (
	"context"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// A person is named after the id that they were first seen with, as in "device:d1"
// or "user:u1". A link is a TagPerson frame with that name, under a user, or under
// a device that somebody has logged in on. It is written once.
const userLink, deviceLink = "u", "d"

func (s *stream) linkColumns() (user, device int) {
	return slices.Index(s.idNames, s.Settings.Link.Known), slices.Index(s.idNames, s.Settings.Link.Anonymous)
}

// readLinks fills in the person of each name that has one.
func (v *Service) readLinks(ctx context.Context, s *stream, persons map[string][]byte) error {
	keys := make([]store.Key, 0, len(persons))
	for name := range persons {
		keys = append(keys, store.Key{Group: s.Group(linkKeys), Name: name})
	}
	slices.SortFunc(keys, func(a, b store.Key) int { return strings.Compare(a.Name, b.Name) })
	return v.store.Read(ctx, s.home, keys, func(i int, value []byte) error {
		person, err := store.Payload(keys[i], value, store.TagPerson)
		persons[keys[i].Name] = slices.Clone(person)
		return err
	})
}

// link gives each event its person, as a last column of ids.
func (c *commit) link(requests []*request) (err error) {
	userColumn, deviceColumn := c.s.linkColumns()
	persons := map[string][]byte{}
	for _, r := range requests {
		for kind, column := range map[string]int{userLink: userColumn, deviceLink: deviceColumn} {
			for _, id := range r.events.IDs[column] {
				persons[kind+string(id)] = nil
			}
		}
	}
	if err := c.readLinks(c.ctx, c.s, persons); err != nil {
		return err
	}
	for _, r := range requests {
		column := make([][]byte, r.events.Len)
		for i := range column {
			column[i] = c.personOf(persons, r.events.IDs[userColumn][i], r.events.IDs[deviceColumn][i])
		}
		members, err := c.members(c.ctx, c.s, column)
		if err != nil {
			return err
		}
		own := len(c.s.ids) // an earlier try may have added the column
		r.events.IDs, r.members = append(r.events.IDs[:own:own], column), append(r.members[:own], members)
	}
	return nil
}

func (c *commit) personOf(persons map[string][]byte, user, device []byte) []byte {
	userName, deviceName := userLink+string(user), deviceLink+string(device)
	person, devicePerson := persons[userName], persons[deviceName]
	unlinked := device != nil && devicePerson == nil
	if unlinked {
		devicePerson = append([]byte(c.s.Settings.Link.Anonymous+":"), device...)
	}
	if user == nil {
		return devicePerson
	}
	write := func(name string) {
		key := store.Key{Group: c.s.Group(linkKeys), Name: name}
		persons[name] = person
		c.decisions.Expect(key, nil)
		c.decisions.Add(store.Put, key, store.AppendFrame(nil, store.TagPerson, person))
	}
	if person == nil {
		// A new user adopts the device's person, unless another user has logged in on it.
		person = devicePerson
		if !unlinked {
			person = append([]byte(c.s.Settings.Link.Known+":"), user...)
		}
		write(userName)
	}
	if unlinked {
		write(deviceName)
	}
	return person
}

// personsOf returns the names under which the person with this user's or device's id may have been counted.
func (v *Service) personsOf(ctx context.Context, s *stream, value string) ([][]byte, error) {
	userColumn, deviceColumn := s.linkColumns()
	for kind, column := range map[string]int{userLink: userColumn, deviceLink: deviceColumn} {
		text, ok := strings.CutPrefix(value, s.idNames[column]+":")
		if !ok {
			continue
		}
		id, err := s.normalized(column, []string{text})
		if err != nil {
			return nil, err
		}
		persons := map[string][]byte{kind + string(id): nil}
		if err := v.readLinks(ctx, s, persons); err != nil {
			return nil, err
		}
		// A device counted under its own name until its first login.
		return [][]byte{append([]byte(s.idNames[column]+":"), id...), persons[kind+string(id)]}, nil
	}
	return nil, api.InvalidSetting("value", "name a person by one of their ids, as in %s:ID or %s:ID", s.idNames[userColumn], s.idNames[deviceColumn])
}
