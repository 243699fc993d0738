package testkit

import (
	"slices"
	"strings"
	"testing"
)

// Cluster is a Redis Cluster of three primaries.
type Cluster struct {
	// Nodes has the first primaries, and then their replicas in the same order.
	Nodes []*RedisServer
	URL   string
}

// StartCluster starts a Cluster with some replicas for each primary, and arguments as for StartRedis. It takes some 3 seconds.
func StartCluster(t testing.TB, replicas int, args ...string) *Cluster {
	t.Helper()
	const primaries, slots = 3, 16384
	args = append([]string{"--cluster-enabled", "yes", "--cluster-port", "{spare}", "--repl-ping-replica-period", "1"}, args...)
	c, addresses := &Cluster{}, []string{}
	for i := range primaries * (1 + replicas) {
		node := StartRedis(t, args...)
		node.Do("cluster", "set-config-epoch", i+1)
		if i < primaries {
			node.Do("cluster", "addslotsrange", i*slots/primaries, (i+1)*slots/primaries-1)
		}
		for _, other := range c.Nodes {
			node.Do("cluster", "meet", "127.0.0.1", other.Port, other.Client.ConfigGet(t.Context(), "cluster-port").Val()["cluster-port"])
		}
		c.Nodes, addresses = append(c.Nodes, node), append(addresses, node.Address)
	}
	for i, node := range c.Nodes[primaries:] {
		Eventually(t, "a replica knows its primary", func() bool { return node.Says("OK", "cluster", "replicate", c.Nodes[i%primaries].ID()) })
	}
	Eventually(t, "the Cluster is whole", c.IsWhole)
	c.URL = "redis://" + strings.Join(addresses, ",")
	return c
}

// ID returns a node's name in its Cluster.
func (s *RedisServer) ID() string {
	id, _ := s.Do("cluster", "myid").Text()
	return id
}

// IsWhole reports whether all nodes are up and know each other's roles, and every replica follows its primary.
func (c *Cluster) IsWhole() bool {
	return !slices.ContainsFunc(c.Nodes, func(node *RedisServer) bool {
		view := node.Client.ClusterNodes(node.t.Context()).Val()
		return strings.Count(view, "slave") != len(c.Nodes)-3 || strings.Count(view, " connected") != len(c.Nodes) ||
			strings.Contains(view, "fail") || strings.Contains(view, "handshake") ||
			!node.Says("cluster_state:ok", "cluster", "info") || node.Says("master_link_status:down", "info", "replication")
	})
}

// MoveSlot moves a slot between primaries a few keys at a time, as redis-cli --cluster reshard does.
func MoveSlot(slot int, from, to *RedisServer) {
	to.Do("cluster", "setslot", slot, "importing", from.ID())
	from.Do("cluster", "setslot", slot, "migrating", to.ID())
	for {
		keys, _ := from.Do("cluster", "getkeysinslot", slot, 20).Slice()
		if len(keys) == 0 {
			break
		}
		from.Do(append([]any{"migrate", "127.0.0.1", to.Port, "", 0, 30_000, "keys"}, keys...)...)
	}
	to.Do("cluster", "setslot", slot, "node", to.ID())
	from.Do("cluster", "setslot", slot, "node", to.ID())
}
