package resp

import (
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// A handler is given a command's arguments, without its name. If it returns an error, that replaces any reply that it has begun.
type handler func(c *conn, args [][]byte) error

// command is a line of the table.
type command struct {
	name string
	// arity counts the name too, as Redis does. A negative one is the least.
	arity  int
	keys   keyPlaces
	needs  auth.Role
	uses   resource
	effect keyspace.Effect
	run    handler
	// feedOnly, if there is one, takes the place of run for a feed's key on a store that holds no keys.
	feedOnly      handler
	isNeverQueued bool
	subcommands   arities // nil for a command that has none

	calls atomic.Int64
}

// keyPlaces says which arguments are keys, with the name at 0. A negative last counts from the end.
type keyPlaces struct{ first, last, step int }

type resource uint8

const (
	usesConnection resource = iota
	usesKeyspace
	usesEngine
)

const anyToken = auth.Reader | auth.Writer | auth.Admin

func onKeys(needs auth.Role, effect keyspace.Effect) func(string, int, keyPlaces, handler) *command {
	return func(name string, arity int, keys keyPlaces, run handler) *command {
		return &command{name: name, arity: arity, keys: keys, needs: needs, uses: usesKeyspace, effect: effect, run: run}
	}
}

func onConnection(name string, arity int, needs auth.Role, run handler) *command {
	return &command{name: name, arity: arity, needs: needs, uses: usesConnection, run: run}
}

func onEngine(name string, arity int, needs auth.Role, run handler) *command {
	return &command{name: name, arity: arity, needs: needs, uses: usesEngine, run: run}
}

func (cmd *command) orFeeds(run handler) *command {
	cmd.feedOnly = run
	return cmd
}

// arities are those of subcommands, by name. They count the command's name too.
type arities map[string]int

func (cmd *command) with(subcommands arities) *command {
	cmd.subcommands = subcommands
	return cmd
}

func (cmd *command) neverQueued() *command {
	cmd.isNeverQueued = true
	return cmd
}

func commands() []*command {
	reads, adds, frees := onKeys(auth.Reader, keyspace.Reads), onKeys(auth.Writer, keyspace.Adds), onKeys(auth.Writer, keyspace.Frees)
	empties, watches := onKeys(auth.Admin, keyspace.Frees), onKeys(anyToken, keyspace.Reads)
	none, one, two, all := keyPlaces{}, keyPlaces{1, 1, 1}, keyPlaces{1, 2, 1}, keyPlaces{1, -1, 1}
	return []*command{
		adds("pfadd", -2, one, (*conn).pfadd).orFeeds((*conn).feedPfadd),
		reads("pfcount", -2, all, (*conn).pfcount),
		adds("pfmerge", -2, all, (*conn).pfmerge),

		adds("setbit", 4, one, (*conn).setbit).orFeeds((*conn).feedSetbit),
		reads("getbit", 3, one, (*conn).getbit),
		reads("bitcount", -2, one, (*conn).bitcount),
		reads("bitpos", -3, one, (*conn).bitpos),
		adds("bitop", -4, keyPlaces{2, -1, 1}, (*conn).bitop),
		adds("bitfield", -2, one, bitfield(true)),
		reads("bitfield_ro", -2, one, bitfield(false)),

		reads("get", 2, one, (*conn).get),
		adds("set", -3, one, (*conn).set),
		adds("setnx", 3, one, (*conn).setnx),
		adds("setex", 4, one, setex("setex", inSeconds)),
		adds("psetex", 4, one, setex("psetex", inMillis)),
		frees("getdel", 2, one, (*conn).getdel),
		adds("getset", 3, one, (*conn).getset),
		reads("mget", -2, all, (*conn).mget),
		adds("mset", -3, keyPlaces{1, -1, 2}, (*conn).mset),
		adds("append", 3, one, (*conn).append),
		reads("strlen", 2, one, (*conn).strlen),
		reads("getrange", 4, one, (*conn).getrange),
		adds("setrange", 4, one, (*conn).setrange),
		adds("incr", 2, one, increment(1)),
		adds("incrby", 3, one, increment(1)),
		adds("decr", 2, one, increment(-1)),
		adds("decrby", 3, one, increment(-1)),

		adds("sadd", -3, one, (*conn).sadd).orFeeds((*conn).feedSadd),
		frees("srem", -3, one, (*conn).srem),
		reads("sismember", 3, one, (*conn).sismember),
		reads("smismember", -3, one, (*conn).smismember),
		reads("scard", 2, one, (*conn).scard),
		reads("smembers", 2, one, (*conn).smembers),
		reads("sscan", -3, one, (*conn).sscan),
		frees("spop", -2, one, (*conn).spop),
		reads("srandmember", -2, one, (*conn).srandmember),
		adds("smove", 4, two, (*conn).smove),
		reads("sinter", -2, all, combine(keyspace.Intersection)),
		reads("sunion", -2, all, combine(keyspace.Union)),
		reads("sdiff", -2, all, combine(keyspace.Difference)),
		adds("sinterstore", -3, all, combineAndStore(keyspace.Intersection)),
		adds("sunionstore", -3, all, combineAndStore(keyspace.Union)),
		adds("sdiffstore", -3, all, combineAndStore(keyspace.Difference)),
		reads("sintercard", -3, none, (*conn).sintercard),

		frees("del", -2, all, countKeys((*keyspace.Session).Delete)),
		frees("unlink", -2, all, countKeys((*keyspace.Session).Delete)),
		reads("exists", -2, all, countKeys((*keyspace.Session).Exists)),
		reads("type", 2, one, (*conn).typeOf),
		frees("rename", 3, two, (*conn).rename),
		reads("keys", 2, none, (*conn).listKeys),
		reads("scan", -2, none, (*conn).scan),
		reads("dbsize", 1, none, (*conn).dbsize),
		empties("flushdb", -1, none, (*conn).flushdb),
		empties("flushall", -1, none, (*conn).flushall),
		frees("expire", -3, one, expire("expire", inSeconds)).orFeeds((*conn).feedExpire),
		frees("pexpire", -3, one, expire("pexpire", inMillis)).orFeeds((*conn).feedExpire),
		frees("expireat", -3, one, expire("expireat", atSecond)).orFeeds((*conn).feedExpire),
		frees("pexpireat", -3, one, expire("pexpireat", atMilli)).orFeeds((*conn).feedExpire),
		reads("ttl", 2, one, timeToLive(inSeconds)),
		reads("pttl", 2, one, timeToLive(inMillis)),
		frees("persist", 2, one, (*conn).persist),
		reads("memory", -2, none, (*conn).memory).with(arities{"usage": -3}),

		onConnection("hello", -1, auth.Anyone, (*conn).hello),
		onConnection("auth", -2, auth.Anyone, (*conn).auth),
		onConnection("quit", -1, auth.Anyone, (*conn).quit).neverQueued(),
		onConnection("reset", 1, auth.Anyone, (*conn).reset).neverQueued(),
		onConnection("select", 2, anyToken, (*conn).selectDatabase),
		onConnection("ping", -1, anyToken, (*conn).ping),
		onConnection("echo", 2, anyToken, (*conn).echo),
		onConnection("client", -2, anyToken, (*conn).client).with(arities{
			"id": 2, "getname": 2, "setname": 3, "setinfo": 4, "info": 2, "list": 2, "no-evict": 3, "no-touch": 3,
		}),
		onConnection("command", -1, anyToken, (*conn).command).with(arities{"count": 2, "list": 2, "info": -2, "docs": -2}),
		onConnection("info", -1, anyToken, (*conn).info),
		onConnection("config", -2, anyToken, (*conn).config).with(arities{"get": -3}),
		onConnection("multi", 1, anyToken, (*conn).multi).neverQueued(),
		onConnection("exec", 1, anyToken, (*conn).exec).neverQueued(),
		onConnection("discard", 1, anyToken, (*conn).discard).neverQueued(),
		watches("watch", -2, all, (*conn).watch).neverQueued(),
		onConnection("unwatch", 1, anyToken, (*conn).unwatch),

		onEngine("uq.add", -4, auth.Writer, (*conn).uqAdd),
		onEngine("uq.count", -2, auth.Reader, (*conn).uqCount),
		onEngine("uq.unseen", -5, auth.Writer, (*conn).uqUnseen),
		onEngine("uq.allow", -3, auth.Writer, (*conn).uqAllow),
		onEngine("uq.once", -3, anyToken, (*conn).uqOnce), // the command inside it has its own check
	}
}
