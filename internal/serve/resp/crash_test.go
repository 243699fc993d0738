package resp

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

const writers = 6

// load has each writer send transactions that add the next id to a key of each kind, until its connection ends.
type load struct {
	acknowledged [writers]atomic.Int64
	running      sync.WaitGroup
}

func (l *load) start(t *testing.T, address string) {
	for writer := range writers {
		c := dial(t, address)
		first, _ := strconv.Atoi(c.do("GET", fmt.Sprint("count", writer)).text)
		l.running.Go(func() {
			for n := first; ; n++ {
				text := "MULTI\nINCR count#\nSADD set# @\nSETBIT bits# @000 1\nPFADD uv:# @\nEXEC\n"
				_, err := io.WriteString(c, strings.NewReplacer("#", strconv.Itoa(writer), "@", strconv.Itoa(n+1)).Replace(text))
				for range 5 {
					c.read()
				}
				if err != nil || len(c.read().items) != 4 {
					return
				}
				l.acknowledged[writer].Store(int64(n + 1))
			}
		})
	}
}

func (l *load) waitFor(t *testing.T, more int64) {
	wanted := l.acknowledged[0].Load() + more
	testkit.Eventually(t, "the load has run", func() bool { return l.acknowledged[0].Load() >= wanted })
}

func (l *load) now() (counts [writers]int64) {
	for writer := range counts {
		counts[writer] = l.acknowledged[writer].Load()
	}
	return counts
}

func wantWhole(server *running, acknowledged [writers]int64) {
	c := server.dial()
	var events int64
	for writer, least := range acknowledged {
		count, _ := strconv.ParseInt(c.do("GET", fmt.Sprint("count", writer)).text, 10, 64)
		if count < least {
			server.t.Errorf("writer %d was told of %d transactions, and %d are stored", writer, least, count)
		}
		want, add := fmt.Sprint(":", count), []string{"PFADD", fmt.Sprint("again", writer)}
		for n := range count {
			add = append(add, fmt.Sprint(n+1))
		}
		c.do(add...)
		c.says(fmt.Sprint("SCARD set", writer), want, fmt.Sprint("BITCOUNT bits", writer), want, fmt.Sprint("BITCOUNT bits", writer, " 1 -1"), want)
		c.says(fmt.Sprint("PFCOUNT uv:", writer), c.do("PFCOUNT", add[1]).String())
		if members := c.do("SMEMBERS", fmt.Sprint("set", writer)).items; int64(len(members)) != count {
			server.t.Errorf("writer %d has %d members, want %d", writer, len(members), count)
		}
		events += count
	}
	server.wantEvents("site", events)
}

var fedByLoad = api.StreamSettings{Feed: []string{"uv:{writer}"}}

func TestKillUnderLoad(t *testing.T) {
	const variable = "UNIQUES_TEST_SERVE_IN"
	if dir := os.Getenv(variable); dir != "" { // this is the process that is killed
		s, err := pebblestore.Open(dir, pebblestore.Options{})
		testkit.Must(t, err)
		server := startOn(t, s, Config{})
		server.putStream("site", fedByLoad)
		fmt.Println(server.address)
		_, _ = io.Copy(io.Discard, os.Stdin) // it ends with the test at the latest
		return
	}
	dir := t.TempDir()
	var l load
	for range 3 {
		child := exec.Command(os.Args[0], "-test.run=^TestKillUnderLoad$")
		child.Env = append(os.Environ(), variable+"="+dir)
		_, err := child.StdinPipe()
		testkit.Must(t, err)
		output, err := child.StdoutPipe()
		testkit.Must(t, err)
		testkit.Must(t, child.Start())
		address, err := bufio.NewReader(output).ReadString('\n')
		testkit.Must(t, err)
		l.start(t, strings.TrimSpace(address))
		l.waitFor(t, 50)
		testkit.Must(t, child.Process.Kill())
		_ = child.Wait() // it was killed
		l.running.Wait()
	}
	s, err := pebblestore.Open(dir, pebblestore.Options{})
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.Close()) })
	wantWhole(startOn(t, s, Config{}), l.now())
}

// A kill leaves what the kernel holds. This also drops what was not synced, as a power cut does.
func TestPowerCutUnderLoad(t *testing.T) {
	disk := vfs.NewCrashableMem()
	server := startOnDisk(t, disk)
	server.putStream("site", fedByLoad)
	var l load
	l.start(t, server.address)
	l.waitFor(t, 100)
	acknowledged := l.now()
	left := disk.CrashClone(vfs.CrashCloneCfg{RNG: rand.New(rand.NewPCG(1, 1))})
	server.stop()
	l.running.Wait()
	wantWhole(startOn(t, openStore(t, left), Config{}), acknowledged)
}

func startOnDisk(t *testing.T, disk *vfs.MemFS) *running {
	server := startOn(t, openStore(t, disk), Config{})
	root, err := disk.OpenDir("")
	testkit.Must(t, err)
	testkit.Must(t, root.Sync()) // so that the store's folder is there
	return server
}

// Most of these commands are only in the journal when the power goes. Redis, which runs on, says what they must have left.
func TestTheJournalGivesWhatRedisHas(t *testing.T) {
	writes := "PFADD h members|PFADD h many|SETBIT s offset 1|SADD z members|SADD z many|INCR n|SET n number|SET s 7 option|EXPIRE k seconds|PERSIST k|SELECT database"
	d := &drawer{Rand: rand.New(rand.NewPCG(1, 1)), shapes: strings.Split(strings.Repeat(writes+"|", 5)+"DEL k|SREM z members|SETBIT s offset 0", "|")}
	disk, theirs := vfs.NewCrashableMem(), startPeer(t)
	server := startOnDisk(t, disk)
	ours := server.dial()
	both := func(args ...string) {
		if got, want := ours.do(args...), theirs.do(args...); essence(args, got) != essence(args, want) {
			t.Fatalf("step %d: %.40q:\n  ours %.300q\ntheirs %.300q", d.step, args[:min(len(args), 6)], got, want)
		}
	}
	for range 20 {
		for range 40 {
			both(d.command()...)
		}
		disk = disk.CrashClone(vfs.CrashCloneCfg{})
		server.stop()
		server = startOnDisk(t, disk)
		ours = server.dial()
		for _, database := range []string{"0", "1", "15"} {
			both("SELECT", database)
			both("DBSIZE")
			for _, key := range theirs.do("KEYS", "*").items {
				both("TTL", key.text)
				both(map[byte]string{'h': "PFCOUNT", 'z': "SMEMBERS", 's': "GET", 'n': "GET", 'p': "PFCOUNT"}[key.text[0]], key.text)
			}
		}
	}
}

func TestTheJournalKeepsTheTimeOfEachCall(t *testing.T) {
	disk := vfs.NewCrashableMem()
	server := startOnDisk(t, disk)
	server.dial().says("SADD s old", ":1", "EXPIRE s 10", ":1", "SADD kept a", ":1", "EXPIRE kept 10", ":1", "SADD kept b", ":1", "PERSIST kept", ":1")
	server.clock.Add(11_000)
	server.dial().says("SADD s new", ":1")
	after := startOnDisk(t, disk.CrashClone(vfs.CrashCloneCfg{}))
	after.clock.Add(60_000)
	after.dial().says("SMEMBERS s", "*[$new]", "TTL s", ":-1", "SCARD kept", ":2")
}
