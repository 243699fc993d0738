package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/store"
)

// eachSpelled visits every stream with the ids as each of its columns spells them. The last column of a linked stream has their persons.
func (v *Service) eachSpelled(ctx context.Context, ids [][]byte, visit func(s *stream, columns [][][]byte) error) error {
	all, err := v.table.All(ctx)
	if err != nil {
		return err
	}
	for _, r := range all {
		s, err := newStream(r)
		if err != nil {
			return err
		}
		columns := make([][][]byte, len(s.idNames))
		for i, id := range s.ids {
			if columns[i], err = erasure.Spell(ids, id.Rules.Names()); err != nil {
				return err
			}
		}
		if s.Settings.Link != nil {
			if columns[len(s.ids)], err = v.personsBehind(ctx, s, columns); err != nil {
				return err
			}
		}
		if err := visit(s, columns); err != nil {
			return err
		}
	}
	return nil
}

// linkNames returns the names of the links that some ids would have, and the persons that they would be without them.
func (s *stream) linkNames(columns [][][]byte) (links map[string][]byte, persons [][]byte) {
	links = map[string][]byte{}
	user, device := s.linkColumns()
	for kind, column := range map[string]int{userLink: user, deviceLink: device} {
		for _, id := range columns[column] {
			links[kind+string(id)] = nil
			persons = append(persons, []byte(s.idNames[column]+":"+string(id)))
		}
	}
	return links, persons
}

func (v *Service) personsBehind(ctx context.Context, s *stream, columns [][][]byte) ([][]byte, error) {
	links, persons := s.linkNames(columns)
	err := v.readLinks(ctx, s, links)
	for _, person := range links {
		if person != nil {
			persons = append(persons, person)
		}
	}
	return persons, err
}

// Spellings returns some ids as the streams have them.
func (v *Service) Spellings(ctx context.Context, ids [][]byte) (all [][]byte, err error) {
	err = v.eachSpelled(ctx, ids, func(_ *stream, columns [][][]byte) error {
		all = append(all, slices.Concat(columns...)...)
		return nil
	})
	return all, err
}

// Erase takes a job's ids out of the sets of exact streams, and then out of the links that lead to their persons.
func (v *Service) Erase(ctx context.Context, job *erasure.Job) error {
	return v.eachSpelled(ctx, job.IDs, func(s *stream, columns [][][]byte) (err error) {
		if s.isExact() {
			job.Kept(Noun, s.Name, "its counts of events, its dimensions' values, and ids of several fields")
			err = v.eraseFromSets(ctx, job, s, columns)
		} else {
			job.Kept(Noun, s.Name, "its sketches, which hold only hashes, its counts of events, and its dimensions' values")
		}
		if err != nil || s.Settings.Link == nil {
			return err
		}
		return v.eraseLinks(ctx, job, s, columns)
	})
}

func (v *Service) eraseFromSets(ctx context.Context, job *erasure.Job, s *stream, columns [][][]byte) (err error) {
	parts, found := make([]*erasure.Part, len(columns)), map[uint64]bool{}
	for i := range parts {
		if parts[i], err = job.NewPart(ctx, columns[i]); err != nil {
			return err
		}
		if i < len(s.ids) { // a person is not one more id
			parts[i].Found = found
		}
	}
	wanted := func(name string) bool {
		return len(name) > periodBytes+catalog.ChunkNameBytes && int(name[periodBytes]) < len(parts) && len(job.InChunk(catalog.ChunkOf(name))) > 0
	}
	edit := func(_ *store.Write, key store.Key, value []byte) ([]byte, error) {
		_, rest, err := parts[key.Name[periodBytes]].Leaving(key, catalog.ChunkOf(key.Name), value)
		return rest, err
	}
	for shard := range v.info.Shards {
		for dim := range s.dims {
			for grain := 0; grain < grainCount && err == nil; grain++ {
				err = job.Rewrite(ctx, shard, s.cellGroup(exactKeys, grain, dim), wanted, edit)
			}
		}
		if err == nil && !job.DryRun { // stored for good before the links go, without which the persons cannot be found again
			err = v.store.Write(ctx, shard, &store.Write{})
		}
	}
	job.Erased(Noun, s.Name, len(found))
	return err
}

// eraseLinks deletes the ids' own links last, since they name the persons whose other links must go too.
func (v *Service) eraseLinks(ctx context.Context, job *erasure.Job, s *stream, columns [][][]byte) error {
	own, _ := s.linkNames(columns)
	persons, gone := erasure.TextSet(columns[len(s.ids)]), map[string]bool{}
	for _, takesOwn := range []bool{false, true} {
		wanted := func(name string) bool {
			_, isOwn := own[name]
			return isOwn == takesOwn
		}
		err := job.Rewrite(ctx, s.home, s.Group(linkKeys), wanted, func(_ *store.Write, key store.Key, value []byte) ([]byte, error) {
			person, err := store.Payload(key, value, store.TagPerson)
			if err != nil || !takesOwn && !persons[string(person)] {
				return value, err
			}
			gone[key.Name] = true
			return nil, nil
		})
		if err != nil {
			return err
		}
	}
	job.Erased("links", s.Name, len(gone))
	return nil
}
