package deck

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

// profile is read in place from a TagProfile frame:
//
//	latitude (8) | longitude (8) | id | tags in order, each as length (uvarint) | text
type profile struct {
	point
	id, tags []byte
}

func encodeProfile(p api.Profile) []byte {
	payload := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, math.Float64bits(p.Lat)), math.Float64bits(p.Lon))
	payload = store.AppendText(payload, p.ID)
	for _, tag := range slices.Compact(slices.Sorted(slices.Values(p.Tags))) {
		payload = store.AppendText(payload, tag)
	}
	return store.AppendFrame(nil, store.TagProfile, payload)
}

func decodeProfile(group string, name, value []byte) (p profile, err error) {
	payload, err := store.Payload(store.Key{}, value, store.TagProfile)
	f := store.Fields{Rest: payload}
	p.lat, p.lon, p.id = math.Float64frombits(f.Fixed()), math.Float64frombits(f.Fixed()), f.Text()
	for p.tags = f.Rest; len(f.Rest) > 0; {
		f.Text()
	}
	if err != nil || f.Failed || len(name) < 8 {
		return p, store.Damaged(store.Key{Group: group, Name: string(name)}, store.ErrPayload)
	}
	return p, nil
}

func (p profile) sharedTags(other profile) (shared int) {
	ours, theirs := store.Fields{Rest: p.tags}, store.Fields{Rest: other.tags}
	for a, b := ours.Text(), theirs.Text(); !ours.Failed && !theirs.Failed; {
		order := bytes.Compare(a, b)
		if order == 0 {
			shared++
		}
		if order <= 0 {
			a = ours.Text()
		}
		if order >= 0 {
			b = theirs.Text()
		}
	}
	return shared
}

func (d deck) profileKey(ordinal uint64) store.Key {
	return store.Key{Group: d.profiles, Name: string(binary.BigEndian.AppendUint64(nil, ordinal))}
}

func (d deck) indexKey(at point, ordinal uint64) store.Key {
	hash, _ := cellOf(at, finest).bounds()
	return store.Key{Group: d.index, Name: hash + d.profileKey(ordinal).Name}
}

// readProfiles visits those that exist. The bytes are valid only during the visit.
func (d deck) readProfiles(ctx context.Context, ordinals []uint64, visit func(i int, p profile, value []byte)) error {
	keys := make([]store.Key, len(ordinals))
	for i, ordinal := range ordinals {
		keys[i] = d.profileKey(ordinal)
	}
	return d.Store.Read(ctx, d.home, keys, func(i int, value []byte) error {
		p, err := decodeProfile(d.profiles, []byte(keys[i].Name), value)
		if err == nil {
			visit(i, p, value)
		}
		return err
	})
}

// replace makes a write store profiles, or with nil delete them, together with their places in the index.
func (d deck) replace(ctx context.Context, w *store.Write, profiles map[uint64]*api.Profile) error {
	ordinals := slices.Sorted(maps.Keys(profiles))
	old, oldPlaces := make([][]byte, len(ordinals)), make([]store.Key, len(ordinals))
	err := d.readProfiles(ctx, ordinals, func(i int, p profile, value []byte) {
		old[i], oldPlaces[i] = bytes.Clone(value), d.indexKey(p.point, ordinals[i])
	})
	for i, ordinal := range ordinals {
		var place store.Key
		w.Expect(d.profileKey(ordinal), old[i])
		if p := profiles[ordinal]; p == nil {
			w.Add(store.Delete, d.profileKey(ordinal), nil)
		} else {
			value := encodeProfile(*p)
			place = d.indexKey(point{p.Lat, p.Lon}, ordinal)
			w.Add(store.Put, d.profileKey(ordinal), value)
			w.Add(store.Put, place, value)
		}
		if old[i] != nil && oldPlaces[i] != place {
			w.Add(store.Delete, oldPlaces[i], nil)
		}
	}
	return err
}

// Send adds or replaces the profiles of a body: one object, an array, or JSON Lines.
func (v *Service) Send(ctx context.Context, name string, receipt catalog.Receipt) (api.EventsReply, error) {
	const profilesAWrite = 500
	d, err := v.open(ctx, name)
	if err != nil {
		return api.EventsReply{}, err
	}
	profiles, reply, err := parseProfiles(receipt.Body)
	if err != nil {
		return reply, err
	}
	// Storing a profile again does no harm, so only the last part need be written with the receipt.
	at := catalog.Target{Scope: d.Incarnation + "profiles", ID: d.Incarnation}
	first, err := catalog.Change(ctx, d.Catalog, at, receipt, func(last *store.Write) (stored.EventsReply, error) {
		for ; len(profiles) > profilesAWrite; profiles = profiles[profilesAWrite:] {
			if err := d.Update(ctx, d.home, func(w *store.Write) error { return v.put(ctx, d, w, profiles[:profilesAWrite]) }); err != nil {
				return stored.EventsReply{}, err
			}
		}
		return stored.EventsReplyOf(reply), v.put(ctx, d, last, profiles)
	})
	return first.API(), err
}

func (v *Service) put(ctx context.Context, d deck, w *store.Write, profiles []api.Profile) error {
	ids := make([][]byte, len(profiles))
	for i, p := range profiles {
		ids[i] = []byte(p.ID)
	}
	ordinals, err := v.dictionary.Ordinals(ctx, ids)
	if err != nil {
		return err
	}
	latest := map[uint64]*api.Profile{}
	for i, ordinal := range ordinals {
		latest[ordinal] = &profiles[i]
	}
	return d.replace(ctx, w, latest)
}

// member is a profile that has been looked up by its id. Its bytes are its own.
type member struct {
	profile
	ordinal uint64
	stored  []byte
}

func (v *Service) find(ctx context.Context, d deck, id []byte) (m member, err error) {
	if m.ordinal, _, err = v.dictionary.Find(ctx, id); err != nil {
		return m, err
	}
	err = d.readProfiles(ctx, []uint64{m.ordinal}, func(_ int, p profile, value []byte) {
		m.profile, m.stored = profile{p.point, bytes.Clone(p.id), bytes.Clone(p.tags)}, bytes.Clone(value)
	})
	if err == nil && m.stored == nil {
		err = api.Errorf(api.ErrNotFound, "the deck %q has no profile %.200q", d.Name, id)
	}
	return m, err
}

func (v *Service) openMember(ctx context.Context, name, id string) (d deck, m member, err error) {
	checked, idErr := catalog.CheckID("id", []byte(id))
	if d, err = v.open(ctx, name); cmp.Or(err, idErr) != nil {
		return d, m, cmp.Or(err, idErr)
	}
	m, err = v.find(ctx, d, checked)
	return d, m, err
}

// Profile returns a profile, with its exact position.
func (v *Service) Profile(ctx context.Context, name, id string) (api.Profile, error) {
	_, m, err := v.openMember(ctx, name, id)
	p := api.Profile{ID: string(m.id), Lat: m.lat, Lon: m.lon, Tags: []string{}}
	for tags := (store.Fields{Rest: m.tags}); len(tags.Rest) > 0; {
		p.Tags = append(p.Tags, string(tags.Text()))
	}
	return p, err
}

// DeleteProfile takes a profile out of a deck. Those who have seen it still have.
func (v *Service) DeleteProfile(ctx context.Context, name, id string) error {
	d, m, err := v.openMember(ctx, name, id)
	if err != nil {
		return err
	}
	return d.Update(ctx, d.home, func(w *store.Write) error {
		w.Frees = true
		return d.replace(ctx, w, map[uint64]*api.Profile{m.ordinal: nil})
	})
}
