package resp

import (
	"fmt"
	"maps"
	"net"
	"os"
	runtimemetrics "runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

func (c *conn) info(wanted [][]byte) error {
	s := c.server
	_, port, _ := net.SplitHostPort(c.socket.LocalAddr().String())
	heap := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(heap)
	var calls int64
	for _, cmd := range s.commands {
		calls += cmd.calls.Load()
	}
	var databases strings.Builder
	for _, db := range c.keys.Usage() {
		fmt.Fprintf(&databases, "db%d:keys=%d,expires=%d,avg_ttl=0\n", db.Database, db.Keys, db.Expiring)
	}
	uptime := int64(time.Since(s.started).Seconds())
	var sections []string
	for _, section := range [][2]string{
		{"Server", fmt.Sprintf("redis_version:%s\nuniques_version:%s\nredis_mode:standalone\nprocess_id:%d\ntcp_port:%s\nuptime_in_seconds:%d\nuptime_in_days:%d\n",
			redisVersion, s.Version, os.Getpid(), port, uptime, uptime/(24*60*60))},
		{"Clients", fmt.Sprintf("connected_clients:%d\nmaxclients:%d\nblocked_clients:0\n", s.connections(), maxConnections)},
		{"Memory", fmt.Sprintf("used_memory:%d\nmaxmemory:0\nmaxmemory_policy:noeviction\n", heap[0].Value.Uint64())},
		{"Persistence", "loading:0\naof_enabled:1\n"},
		{"Stats", fmt.Sprintf("total_connections_received:%d\ntotal_commands_processed:%d\n", s.lastID.Load(), calls)},
		{"Replication", "role:master\nconnected_slaves:0\n"},
		{"Cluster", "cluster_enabled:0\n"},
		{"Keyspace", databases.String()},
	} {
		if len(wanted) == 0 || slices.ContainsFunc(wanted, func(name []byte) bool {
			return is(name, section[0]) || is(name, "all") || is(name, "default") || is(name, "everything")
		}) {
			sections = append(sections, "# "+section[0]+"\n"+section[1])
		}
	}
	c.verbatim(strings.ReplaceAll(strings.Join(sections, "\n"), "\n", "\r\n"))
	return nil
}

// config answers for the settings of Redis that clients ask about, with the values that describe this server.
func (c *conn) config(args [][]byte) error {
	sync := "always"
	if c.server.Keyspace.SyncEverySecond {
		sync = "everysec"
	}
	settings := [][2]string{
		{"appendfsync", sync}, {"appendonly", "yes"}, {"cluster-enabled", "no"}, {"databases", strconv.Itoa(keyspace.Databases)},
		{"maxclients", strconv.Itoa(maxConnections)}, {"maxmemory", "0"}, {"maxmemory-policy", "noeviction"}, {"notify-keyspace-events", ""},
		{"proto-max-bulk-len", strconv.Itoa(keyspace.MaxStringBytes)}, {"save", ""}, {"timeout", "0"},
	}
	settings = slices.DeleteFunc(settings, func(setting [2]string) bool {
		return !slices.ContainsFunc(args[1:], func(pattern []byte) bool { return matches(strings.ToLower(string(pattern)), setting[0]) })
	})
	c.pairs(len(settings))
	for _, setting := range settings {
		c.bulks(setting[:]...)
	}
	return nil
}

func (c *conn) command(args [][]byte) error {
	names := slices.Sorted(maps.Keys(c.server.commands))
	switch {
	case len(args) == 0, is(args[0], "info") && len(args) == 1:
		c.array(len(names))
		for _, name := range names {
			c.describe(c.server.commands[name])
		}
	case is(args[0], "info"):
		if err := c.reserve(128 * len(args)); err != nil {
			return err
		}
		c.array(len(args) - 1)
		for _, name := range args[1:] {
			c.describe(c.server.find(name))
		}
	case is(args[0], "count"):
		c.integer(int64(len(names)))
	case is(args[0], "list"):
		c.array(len(names))
		c.bulks(names...)
	default: // DOCS, of which there are none
		c.pairs(0)
	}
	return nil
}

func (c *conn) describe(cmd *command) {
	if cmd == nil {
		c.null()
		return
	}
	c.array(10)
	c.bulks(cmd.name)
	c.integer(int64(cmd.arity))
	c.line(c.setKind(), 1)
	switch cmd.needs {
	case auth.Reader:
		c.status("readonly")
	case auth.Writer, auth.Admin:
		c.status("write")
	default:
		c.status("fast")
	}
	c.integer(int64(cmd.keys.first))
	c.integer(int64(cmd.keys.last))
	c.integer(int64(cmd.keys.step))
	for range 4 { // it has no categories, tips, key specifications or subcommands
		c.array(0)
	}
}
