//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/client"
)

var background = context.Background()

// process is a server of ours or a peer's, on loopback, with a folder of its own.
type process struct {
	cmd     *exec.Cmd
	dir     string
	address string
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (b *bench) start(command func(dir, port string) *exec.Cmd) (*process, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	p := &process{address: "127.0.0.1:" + port}
	if p.dir, err = os.MkdirTemp(b.dir, "server-"); err != nil {
		return nil, err
	}
	syscall.Sync()
	p.cmd = command(p.dir, port)
	if err := p.launch(); err != nil {
		p.remove()
		return nil, err
	}
	return p, nil
}

// launch starts the command, and waits until it listens.
func (p *process) launch() error {
	if err := p.cmd.Start(); err != nil {
		return err
	}
	for range 1000 {
		if conn, err := net.Dial("tcp", p.address); err == nil {
			return conn.Close()
		}
		time.Sleep(10 * time.Millisecond)
	}
	return errors.New("the server did not start")
}

func (p *process) remove() {
	if p.cmd.Process != nil {
		_ = p.cmd.Process.Kill() // it may have stopped
		_ = p.cmd.Wait()
	}
	_ = os.RemoveAll(p.dir)
}

// peakMB is known only on Linux.
func (p *process) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	return numberAfter("VmHWM:", string(status)) * 1024 / 1e6
}

func numberAfter(label, text string) (n float64) {
	if match := regexp.MustCompile(label + `\s*(\d+\.?\d*)`).FindStringSubmatch(text); match != nil {
		n, _ = strconv.ParseFloat(match[1], 64)
	}
	return n
}

// ourServer has one stream, named "s".
type ourServer struct {
	*process
	*client.Client
}

// startOurs has an embedded store, unless flags name another.
func (b *bench) startOurs(settings client.StreamSettings, flags ...string) (*ourServer, error) {
	p, err := b.start(func(dir, port string) *exec.Cmd {
		if !slices.Contains(flags, "--redis") {
			flags = append(flags, "--data", dir)
		}
		return exec.Command(b.uniques, append([]string{"serve", "--listen", "127.0.0.1:" + port}, flags...)...)
	})
	if err != nil {
		return nil, err
	}
	s := &ourServer{p, client.New("http://"+p.address, "")}
	if _, err = s.PutStream(background, "s", settings); err != nil {
		p.remove()
	}
	return s, err
}

// stopAndMeasure returns the megabytes in the store's folder after a clean stop.
func (s *ourServer) stopAndMeasure() (megabytes float64, err error) {
	if err := errors.Join(s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait()); err != nil {
		return 0, err
	}
	err = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			megabytes += float64(info.Size()) / 1e6
		}
		return err
	})
	return megabytes, err
}

// restart starts a server that has stopped again, on the same folder and port, and waits for its first answer.
func (s *ourServer) restart() error {
	s.cmd = exec.Command(s.cmd.Path, s.cmd.Args[1:]...)
	if err := s.launch(); err != nil {
		return err
	}
	_, err := s.Streams(background)
	return err
}

// settle gives the server time to fold what is no longer written, as it would have for any past day.
func settle() { time.Sleep(8 * time.Second) }

type redisServer struct {
	*process
	*redis.Client
}

// durability says whether Redis syncs each write, as we do. Where only queries are timed it need not.
type durability bool

const synced, unsynced durability = true, false

func (b *bench) startRedis(writes durability, more ...string) (*redisServer, error) {
	p, err := b.start(func(dir, port string) *exec.Cmd {
		args := []string{"--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", ""}
		if writes == synced {
			// Rewriting its log would only slow it down.
			args = append(args, "--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0")
		}
		return exec.Command("redis-server", append(args, more...)...)
	})
	if err != nil {
		return nil, err
	}
	return &redisServer{p, redis.NewClient(&redis.Options{Addr: p.address, ReadTimeout: 5 * time.Minute})}, nil
}

func (r *redisServer) usedMB() float64 {
	return numberAfter("used_memory:", r.Info(background, "memory").Val()) / 1e6
}

// cpuSeconds is all the time that it has run, in its own code and in the kernel.
func (r *redisServer) cpuSeconds() float64 {
	info := r.Info(background, "cpu").Val()
	return numberAfter("used_cpu_sys:", info) + numberAfter("used_cpu_user:", info)
}

// pair starts both servers for a comparison.
func (b *bench) pair(settings client.StreamSettings, writes durability, use func(ours *ourServer, peer *redisServer) error, ourFlags ...string) error {
	ours, err := b.startOurs(settings, ourFlags...)
	if err != nil {
		return err
	}
	defer ours.remove()
	peer, err := b.startRedis(writes)
	if err != nil {
		return err
	}
	defer peer.remove()
	return use(ours, peer)
}
