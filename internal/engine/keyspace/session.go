package keyspace

import (
	"cmp"
	"slices"

	"github.com/uniques-dev/uniques/api"
)

// Session is one client's use of the keyspace. It is not safe for concurrent use.
//
// A client calls Do for each command, and uses the methods that read and change keys only inside it. The session
// keeps the keyspace's lock from one Do to the next, until Release. Before a reply leaves, the client calls Wait.
type Session struct {
	k        *Keyspace
	database int
	now      int64 // in Unix milliseconds; it stands still while the lock is held

	locked      bool
	commands    int  // since the lock was taken
	atomic      bool // in a transaction
	awaited     []*group
	isReplaying bool // the journal

	watched      []watchedKey
	watchedMoved bool // other sessions set it, under the lock
}

// Effect is what a command may do to the keyspace.
type Effect uint8

// The effects. A command that only frees is taken even when the disk is full.
const (
	Reads Effect = iota
	Frees
	Adds
)

const (
	// commandsInTurn keeps a long pipeline from holding up other clients.
	commandsInTurn = 128
	// Past maxGroupBytes, writers wait for the store. Only one transaction can then make a group larger.
	maxGroupBytes       = 16 << 20
	maxTransactionBytes = 1 << 30
)

// NewSession returns a session on database 0.
func (k *Keyspace) NewSession() *Session { return &Session{k: k} }

// Select chooses a database, from 0 to Databases-1.
func (s *Session) Select(database int) { s.database = database }

// Database returns the one that is selected.
func (s *Session) Database() int { return s.database }

// Now returns the time of the command, in Unix milliseconds.
func (s *Session) Now() int64 { return s.now }

// readFailure carries an error of the store from deep inside a command up to Do. Any step may have to read a page,
// and each reads before it changes anything, so the command can stop there.
type readFailure struct{ err error }

func (s *Session) check(err error) {
	if err != nil {
		panic(readFailure{err})
	}
}

// Do runs one command. A command may call Do for others, after [Session.Transaction].
func (s *Session) Do(effect Effect, command func() error) (err error) {
	if !s.atomic {
		s.takeTurn(effect)
	}
	if effect == Adds {
		if s.k.refusal != nil {
			return s.k.refusal
		}
		if s.k.open.bytes > maxTransactionBytes {
			return api.Errorf(api.ErrTooLarge, "a transaction may write at most 1 GiB")
		}
		s.k.open.adds = true
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case readFailure:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	return command()
}

func (s *Session) takeTurn(effect Effect) {
	if s.commands >= commandsInTurn {
		s.Release()
	}
	s.lock()
	s.commands++
	for effect != Reads && s.k.open.bytes > maxGroupBytes && s.k.refusal == nil {
		s.waitFor(s.k.open)
	}
	s.k.trimHeads(fewLooks)
}

func (s *Session) lock() {
	if !s.locked {
		s.k.mu.Lock()
		s.locked, s.commands, s.now = true, 0, s.k.now().UnixMilli()
	}
}

// Release lets other sessions run. A client calls it before it waits for anything.
func (s *Session) Release() {
	if !s.locked {
		return
	}
	isDue := s.k.isDue()
	s.locked = false
	s.k.mu.Unlock()
	if isDue {
		s.k.hurry()
	}
}

// waitFor gives up the lock until a group has been written.
func (s *Session) waitFor(g *group) {
	s.Release()
	s.k.hurry()
	<-g.done
	s.lock()
}

// pause lets other sessions run in the middle of a long command, while it does some work that needs no lock.
// Heads must then be looked up again.
func (s *Session) pause(work func()) {
	writing, isAhead := s.k.writing, s.k.open.bytes > 4*largeGroupBytes && s.k.refusal == nil
	s.Release()
	work()
	if isAhead && writing != nil {
		<-writing.done
	}
	s.lock()
}

// Transaction runs commands with no other session's between them, and puts all their changes in one write.
func (s *Session) Transaction(commands func()) {
	s.atomic = true
	defer func() { s.atomic = false }()
	commands()
}

// restOn notes that a reply rests on the changes of a group, which may be another session's.
func (s *Session) restOn(number uint64) {
	g := s.k.groupOf(number)
	if g == nil || slices.Contains(s.awaited, g) {
		return
	}
	s.awaited = append(s.awaited, g)
}

// restOnAll is for a reply that rests on every key.
func (s *Session) restOnAll() {
	s.restOn(s.k.open.number - 1)
	if !s.k.open.isEmpty() {
		s.restOn(s.k.open.number)
	}
}

// Wait releases the lock, and returns once the replies so far may be sent: when all that they rest on is stored for
// good, or at once if the keyspace syncs every second. After an error, the writes may or may not have been stored.
func (s *Session) Wait() error {
	s.Release()
	if s.k.options.SyncEverySecond {
		s.awaited = slices.DeleteFunc(s.awaited, (*group).isDone)
		return nil
	}
	return s.Flush()
}

// Flush releases the lock, and returns once the session's writes are in the store, where other features can read them.
func (s *Session) Flush() (err error) {
	s.Release()
	for _, g := range s.awaited {
		if s.k.options.SyncEverySecond && !g.isDone() {
			s.k.hurry()
		}
		<-g.done
		err = cmp.Or(err, g.err)
	}
	clear(s.awaited)
	s.awaited = s.awaited[:0]
	return err
}

// Close ends a session.
func (s *Session) Close() {
	if len(s.watched) > 0 {
		s.lock()
		s.forgetWatched()
	}
	s.Release()
}

type watchedKey struct {
	database int
	key      string
}

const maxWatchedBytes = 4 << 20

// Watch makes [Session.Unwatch] tell whether a key has changed.
func (s *Session) Watch(key []byte) error {
	s.lookUp(key) // one that has expired already does not change by being deleted
	at := watchedKey{s.database, string(key)}
	if slices.Contains(s.k.watchers[at], s) {
		return nil
	}
	if (len(s.watched)+1)*(changeBytes+len(key)) > maxWatchedBytes {
		return api.Errorf(api.ErrTooLarge, "too many keys are watched; the limit is 4 MiB of them")
	}
	s.k.watchers[at] = append(s.k.watchers[at], s)
	s.watched = append(s.watched, at)
	return nil
}

// Unwatch forgets the watched keys, and reports whether any has changed or expired.
func (s *Session) Unwatch() (changed bool) {
	selected := s.database
	defer s.forgetWatched()
	defer s.Select(selected)
	for _, at := range s.watched {
		s.database = at.database
		s.lookUp([]byte(at.key))
	}
	return s.watchedMoved
}

func (s *Session) forgetWatched() {
	for _, at := range s.watched {
		s.k.watchers[at] = slices.DeleteFunc(s.k.watchers[at], func(other *Session) bool { return other == s })
		if len(s.k.watchers[at]) == 0 {
			delete(s.k.watchers, at)
		}
	}
	s.watched, s.watchedMoved = nil, false
}

func (s *Session) tellWatchers(database int, key string) {
	if len(s.k.watchers) == 0 {
		return
	}
	for _, watcher := range s.k.watchers[watchedKey{database, key}] {
		watcher.watchedMoved = true
	}
}
