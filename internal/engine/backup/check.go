package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/migrate"
	"github.com/uniques-dev/uniques/internal/store"
)

// Report is what a check of a store or a backup has found.
type Report struct {
	Keys int64 // that could be read
	// Taken is when a backup was begun. It is zero for a store.
	Taken  time.Time
	Damage []Damage
}

// Damage is one thing that is damaged.
type Damage struct {
	What string // such as: stream "site"
	Why  string // of its first damaged part
	// Parts is how many of its values, or groups of them, are damaged.
	Parts int
}

func (r *Report) add(what string, why error) {
	at := slices.IndexFunc(r.Damage, func(d Damage) bool { return d.What == what })
	if at < 0 {
		at = len(r.Damage)
		r.Damage = append(r.Damage, Damage{What: what, Why: why.Error()})
	}
	r.Damage[at].Parts++
}

// checkValue fails unless a key has a place, and its value's checksums hold.
func checkValue(key store.Key, value []byte) error {
	if key != takenKey {
		if _, err := shardOf(store.Info{Shards: 1}, key); err != nil {
			return err
		}
	}
	return idset.CheckSums(key, value)
}

// CheckFile reads all of a backup. Besides the file's checksum it tests those of the values, which may have been damaged before they were copied.
func CheckFile(ctx context.Context, content io.ReaderAt, size int64) (report Report, err error) {
	const maxNamed = 100
	var older migrate.Translator
	var values Report
	_, report.Taken, err = readFile(io.NewSectionReader(content, 0, size), func(key store.Key, value []byte) error {
		report.Keys++
		older.Note(key, value)
		e, keep := older.Translate(store.Entry{Key: key, Value: value})
		if !keep {
			return nil
		}
		switch err := checkValue(e.Key, e.Value); {
		case err == nil:
		case len(values.Damage) < maxNamed:
			values.add(fmt.Sprintf("the group of keys %q", e.Key.Group), err)
		default:
			values.add("other groups of keys", err)
		}
		return ctx.Err()
	})
	if errors.Is(err, api.ErrDamaged) { // what was read of it means nothing
		report.add("the file", err)
		return report, nil
	}
	report.Damage = values.Damage
	return report, err
}

// CheckStore reads all of a store, and goes on past damage. It reads one group of keys at a time, so that
// a block that cannot be read hides no other resource.
func CheckStore(ctx context.Context, c *catalog.Catalog) (Report, error) {
	owners, err := c.Owners(ctx)
	check := storeCheck{ctx: ctx, store: c.Store, owners: owners}
	if err := check.note("the settings of some resource", err); err != nil {
		return Report{}, err
	}
	for shard := range c.Info.Shards {
		if err := check.readShard(shard); err != nil {
			return Report{}, err
		}
	}
	files, hasFiles := c.Store.(store.FileChecker)
	if !hasFiles {
		return check.report, nil
	}
	paths, err := files.DamagedFiles(ctx)
	for _, path := range paths {
		check.report.add("the file "+path, errors.New("a block of it cannot be read, or has a wrong checksum"))
	}
	return check.report, err
}

type storeCheck struct {
	ctx    context.Context
	store  store.Store
	owners *catalog.Owners
	report Report
}

// note reports damage, and returns any other error.
func (c *storeCheck) note(what string, err error) error {
	if !errors.Is(err, api.ErrDamaged) {
		return err
	}
	c.report.add(what, err)
	return nil
}

func (c *storeCheck) readShard(shard int) error {
	groups, err := c.store.Groups(c.ctx, shard)
	if errors.Is(err, api.ErrDamaged) { // the listing has stopped at the damage
		groups = slices.Concat(groups, c.owners.Groups(), idset.DictionaryGroups())
	} else if err != nil {
		return err
	}
	slices.Sort(groups)
	for _, group := range slices.Compact(groups) {
		err := store.Walk(c.ctx, c.store, shard, store.Range{Group: group}, func(name, value []byte) error {
			key := store.Key{Group: group, Name: string(name)}
			c.report.Keys++
			if err := checkValue(key, value); err != nil {
				c.report.add(c.nameOf(key), err)
			}
			return nil
		})
		if err := c.note(c.nameOf(store.Key{Group: group}), err); err != nil {
			return err
		}
	}
	return nil
}

func (c *storeCheck) nameOf(key store.Key) string {
	owner, isOwned := c.owners.Of(key)
	switch {
	case idset.IsDictionary(key.Group):
		return "the dictionary of text ids"
	case !isOwned:
		return "settings, receipts or keys of the Redis protocol"
	case owner.Noun == catalog.Deleted:
		return "deleted data that awaits a sweep"
	case owner.Name == "":
		return "a " + owner.Noun
	}
	return fmt.Sprintf("%s %q", owner.Noun, owner.Name)
}
