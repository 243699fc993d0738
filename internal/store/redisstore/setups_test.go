package redisstore

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var someKey = store.Key{Group: "g", Name: "period-1/a"}

func put(t *testing.T, s *Store, shard int, value string) error {
	return s.Write(t.Context(), shard, &store.Write{Changes: []store.Change{{Key: someKey, Value: []byte(value)}}})
}

func has(t *testing.T, s *Store, shard int, value string) bool {
	values, err := store.ReadAll(t.Context(), s, shard, someKey)
	return err == nil && string(values[0]) == value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v, want %q and no password", err, text)
	}
}

func TestSentinelFailsOver(t *testing.T) {
	t.Parallel()
	login := []string{"--requirepass", "s3cret", "--masterauth", "s3cret"}
	primary := testkit.StartRedis(t, login...)
	replica := testkit.StartRedis(t, append(login, "--replicaof", "127.0.0.1", primary.Port)...)
	direct := open(t, "redis://:s3cret@"+primary.Address, Options{})
	direct.replicas = 1
	testkit.Eventually(t, "the replica follows", func() bool { return put(t, direct, 3, "before") == nil })
	sentinel := testkit.StartRedis(t, "--requirepass", "s3cret2", "--sentinel", "monitor", "main", "127.0.0.1", primary.Port, "1",
		"--sentinel", "auth-pass", "main", "s3cret", "--sentinel", "down-after-milliseconds", "main", "1000", "--sentinel", "failover-timeout", "main", "3000")
	address := "redis+sentinel://:s3cret@" + sentinel.Address
	_, err := tryOpen(t, address+"/main?sentinel_password=s3cret3", Options{})
	wantError(t, err, "password is wrong")
	_, err = tryOpen(t, address+"/other?sentinel_password=s3cret2", Options{})
	wantError(t, err, "Sentinel")
	s := open(t, address+"/main?sentinel_password=s3cret2", Options{})
	watcher := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Address, Password: "s3cret2"})
	defer func() { _ = watcher.Close() }()
	testkit.Eventually(t, "the Sentinel knows the replica", func() bool {
		return strings.Contains(fmt.Sprint(watcher.Replicas(t.Context(), "main").Val()), "master-link-status:ok")
	})
	primary.Kill()
	testkit.Eventually(t, "the store is back", func() bool { return has(t, s, 3, "before") && put(t, s, 4, "after") == nil })
	if !has(t, open(t, "redis://:s3cret@"+replica.Address, Options{}), 4, "after") {
		t.Error("the new primary lacks the write")
	}
}

// certificate returns a file with a certificate which is its own authority, and its key. It is for the names, or with none for 127.0.0.1.
func certificate(t *testing.T, names ...string) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testkit.Must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	if len(names) > 0 {
		template.DNSNames, template.IPAddresses = names, nil
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	testkit.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "both.pem")
	testkit.Must(t, os.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), 0o600))
	return path
}

func TestTLS(t *testing.T) {
	t.Parallel()
	both := certificate(t)
	server := testkit.StartRedis(t, "--tls-port", "{spare}", "--tls-cert-file", both, "--tls-key-file", both, "--tls-ca-cert-file", both)
	address, file := "rediss://127.0.0.1:"+server.Client.ConfigGet(t.Context(), "tls-port").Val()["tls-port"], url.PathEscape(both)
	s := open(t, address+"?ca="+file+"&cert="+file, Options{})
	if testkit.Must(t, put(t, s, 0, "x")); !has(t, s, 0, "x") {
		t.Error("the write is lost")
	}
	_, err := tryOpen(t, address+"?cert="+file, Options{})
	wantError(t, err, "certificate")
	_, err = tryOpen(t, address+"?ca="+file, Options{})
	wantError(t, err, "connect to "+address)
}

// manualsUser gives a server the user that the manual has, who may touch no key outside the prefix, and returns its login.
func manualsUser(t *testing.T, server *testkit.RedisServer, more ...any) string {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "cluster.md"))
	testkit.Must(t, err)
	var command []any
	for word := range strings.FieldsSeq(regexp.MustCompile("ACL SETUSER[^`]*").FindString(string(page))) {
		command = append(command, strings.Replace(word, "PASSWORD", "s3cret", 1))
	}
	server.Do(append(command, more...)...)
	return "redis://uniques:s3cret@" + server.Address
}

func TestUserWithTooFewRights(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t)
	_, err := tryOpen(t, manualsUser(t, server), Options{Prefix: "other:"})
	wantError(t, err, "lacks a right")
	// A script that is refused a command halfway would leave half a write.
	_, err = tryOpen(t, manualsUser(t, server, "-zrem"), Options{})
	wantError(t, err, "ZREM")
}

func TestTagsSpreadOverTheSlots(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", "{spare}")
	for _, count := range []int{1, DefaultShards, MaxShards} {
		for i, shard := range newShards("p:", count) {
			if slot, _ := server.Do("cluster", "keyslot", shard.start+ownKind+"{x}").Int(); slot*count/slots != i {
				t.Fatalf("shard %d of %d has slot %d", i, count, slot)
			}
		}
	}
	// Stores that exist have these.
	if got := fmt.Sprint(spreadTags(4)); got != "[3 2 1 0]" {
		t.Errorf("the tags are %s", got)
	}
}

func TestOpening(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t)
	address := "redis://" + server.Address
	refused := func(options Options, text string) {
		t.Helper()
		_, err := tryOpen(t, address, options)
		wantError(t, err, text)
	}
	refused(Options{MustExist: true}, "has none")
	refused(Options{Prefix: "a{b"}, "braces")
	server.Do("config", "set", "maxmemory-policy", "allkeys-lru")
	refused(Options{}, "noeviction")
	if keys, _ := server.Do("dbsize").Int(); keys != 0 {
		t.Errorf("refusals have left %d keys", keys)
	}
	server.Do("config", "set", "maxmemory-policy", "volatile-lru")
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() {
			if s, err := tryOpen(t, address, Options{}); err != nil || put(t, s, DefaultShards-1, "x") != nil {
				t.Errorf("a racer cannot write: %v", err)
			}
		})
	}
	racers.Wait()
	if has(t, open(t, address, Options{Prefix: "uniques:2"}), DefaultShards-1, "x") || has(t, open(t, address+"/1", Options{}), DefaultShards-1, "x") {
		t.Error("two stores share a key")
	}
	refused(Options{Shards: 3}, "has 16 shards, not 3")
	server.Do("del", DefaultPrefix+recordKey)
	refused(Options{}, "only part of an earlier store")
	server.Do("set", DefaultPrefix+recordKey, "uniques store, format 99, and so on")
	refused(Options{}, "upgrade uniques")
	server.Do("set", DefaultPrefix+recordKey, "what?")
	refused(Options{}, "damaged")
}

// Whatever a call rests on must be on the replica, even if another connection wrote it.
func TestNothingRestsOnWhatAReplicaLacks(t *testing.T) {
	t.Parallel()
	primary := testkit.StartRedis(t)
	proxy := testkit.StartRedisProxy(t, primary)
	testkit.StartRedis(t, "--replicaof", "127.0.0.1", proxy.Port)
	hasty := open(t, "redis://"+primary.Address, Options{})
	testkit.Eventually(t, "the replica follows", func() bool { return primary.Says("state=online", "info", "replication") })
	calls := map[string]func(*Store) error{
		"a write":   func(s *Store) error { return put(t, s, 1, "y") },
		"a barrier": func(s *Store) error { return s.Write(t.Context(), 0, &store.Write{}) },
		"a failed guard": func(s *Store) error {
			return s.Write(t.Context(), 0, &store.Write{Guards: []store.Guard{{Key: someKey}}})
		},
		"a read": func(s *Store) error { _, err := store.ReadAll(t.Context(), s, 0, someKey); return err },
	}
	stores := map[string]*Store{}
	for name := range calls {
		stores[name] = open(t, "redis://"+primary.Address, Options{Replicas: 1})
		testkit.Must(t, put(t, stores[name], 2, "z"))
	}
	proxy.Starve.Store(true)
	testkit.Must(t, put(t, hasty, 0, "x"))
	var all sync.WaitGroup
	for name, call := range calls {
		all.Go(func() {
			if err := call(stores[name]); !errors.Is(err, api.ErrUnavailable) || !strings.Contains(err.Error(), "0 of the 1") {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
	all.Wait()
	proxy.Starve.Store(false)
	testkit.Eventually(t, "the replica has caught up", func() bool { return has(t, stores["a read"], 0, "x") })
}

func TestFullRedis(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t)
	s := open(t, "redis://"+server.Address, Options{})
	testkit.Must(t, put(t, s, 0, "x"))
	server.Do("config", "set", "maxmemory", 1)
	wantError(t, put(t, s, 0, "y"), "it is full")
	wantError(t, store.Ping(t.Context(), s), "it is full")
	if !has(t, s, 0, "x") {
		t.Error("reads should go on")
	}
	if testkit.Must(t, store.Purge(t.Context(), s, store.Range{Group: "g"})); !has(t, s, 0, "") {
		t.Error("deletes should go on")
	}
	server.Do("config", "set", "maxmemory", 0)
	testkit.Eventually(t, "it is fit again", func() bool { return store.Ping(t.Context(), s) == nil })
}

func TestLossAndDamageAreErrors(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t)
	s := open(t, "redis://"+server.Address, Options{})
	testkit.Must(t, s.Write(t.Context(), 1, &store.Write{Changes: []store.Change{{Key: someKey, Action: store.Append, Value: []byte("x")}}}))
	server.Do("setrange", s.shards[1].start+binKind+binOf(entryOf(someKey)), 12, "?")
	if _, err := store.ReadAll(t.Context(), s, 1, someKey); !errors.Is(err, api.ErrDamaged) {
		t.Errorf("a damaged bin: %v", err)
	}
	server.Do("del", s.shards[2].mark)
	_, readErr := store.ReadAll(t.Context(), s, 2, someKey)
	for _, err := range []error{readErr, put(t, s, 2, "x"), s.List(t.Context(), 2, store.Range{}, nil), store.Ping(t.Context(), s)} {
		wantError(t, err, "has lost the store")
	}
}

func TestDeletingLeavesNoKeys(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t)
	s := open(t, "redis://"+server.Address, Options{Shards: 1})
	for range 50 {
		var w store.Write
		for i := range 1000 {
			w.Add(store.Append, store.Key{Group: "g", Name: fmt.Sprintf("period-%d/%d", i%3, i)}, []byte("12345678"))
		}
		testkit.Must(t, s.Write(t.Context(), 0, &w))
	}
	if spilled, _ := server.Do("dbsize").Int(); spilled < 1000 {
		t.Errorf("there are %d keys, so bins have not spilled", spilled)
	}
	testkit.Must(t, store.Purge(t.Context(), s, store.Range{Group: "g"}))
	if keys, _ := server.Do("keys", "*").StringSlice(); len(keys) != 2 {
		t.Errorf("%d keys are left, want the record and the mark", len(keys))
	}
}
