package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/period"
)

var clockStart = time.Date(2030, 1, 20, 0, 0, 0, 0, time.UTC)

// target is the server under test, with its store and its clock.
type target struct {
	*client.Client
	settings     childSettings
	clock        atomic.Int64
	calls, kills atomic.Int64

	child       *exec.Cmd
	redisServer *exec.Cmd
	redis       *redis.Client
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func startTarget(ctx context.Context, kind string) (t *target, err error) {
	t = &target{}
	t.clock.Store(clockStart.Unix())
	if t.settings.Dir, err = os.MkdirTemp("", "uniques-soak-"); err != nil {
		return nil, err
	}
	if kind == "redis" {
		err = t.startRedis(ctx)
	}
	if err == nil {
		t.settings.Address, err = freeAddress()
	}
	if err == nil {
		t.Client = client.New("http://"+t.settings.Address, "")
		err = t.startChild()
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

func (t *target) startRedis(ctx context.Context) error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command("redis-server", "--bind", host, "--port", port, "--save", "", "--dir", t.settings.Dir)
	if err := cmd.Start(); err != nil {
		return err
	}
	t.redisServer, t.redis, t.settings.Redis = cmd, redis.NewClient(&redis.Options{Addr: address}), "redis://"+address
	return t.retry(ctx, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (t *target) startChild() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	t.settings.Now = t.clock.Load()
	settings, _ := json.Marshal(t.settings) // it has only plain values
	cmd := exec.Command(self, "-child", string(settings))
	cmd.Stderr = os.Stderr
	if _, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err == nil {
		t.child = cmd
	}
	return err
}

// kill fails if the process had ended by itself.
func kill(cmd *exec.Cmd) error {
	if cmd == nil || cmd.ProcessState != nil {
		return nil
	}
	_ = cmd.Process.Kill() // its state tells
	if _ = cmd.Wait(); cmd.ProcessState.Exited() {
		return fmt.Errorf("%s had ended by itself: %s", filepath.Base(cmd.Path), cmd.ProcessState)
	}
	return nil
}

func (t *target) killAtRandom(ctx context.Context, every time.Duration) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(rand.N(2 * every)):
		}
		t.kills.Add(1)
		if err := errors.Join(kill(t.child), t.startChild()); err != nil {
			return err
		}
	}
}

func (t *target) close() (err error) {
	if t.redis != nil {
		err = t.redis.Close()
	}
	return errors.Join(err, kill(t.child), kill(t.redisServer), os.RemoveAll(t.settings.Dir))
}

func (t *target) now() time.Time { return time.Unix(t.clock.Load(), 0).UTC() }

// today counts UTC days.
func (t *target) today() int64 { return t.clock.Load() / period.DaySeconds }

func (t *target) advance(by time.Duration) { t.clock.Add(int64(by.Seconds())) }

// retry makes a call until it is answered. Any refusal is a failure, since a kill gives no answer at all.
func (t *target) retry(ctx context.Context, call func() error) error {
	t.calls.Add(1)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if err := call(); err == nil || client.StatusOf(err) != 0 || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// ask is retry for a call with a reply.
func ask[Reply any](ctx context.Context, t *target, call func() (Reply, error)) (reply Reply, err error) {
	err = t.retry(ctx, func() error {
		reply, err = call()
		return err
	})
	return reply, err
}

// control sets the server's clock, has it tidy, or samples it.
func (t *target) control(ctx context.Context, action string, into *sample) error {
	return t.retry(ctx, func() error {
		response, err := t.HTTP.Post(fmt.Sprintf("%s/soak/%s?now=%d", t.Server, action, t.clock.Load()), "", nil)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(response.Body)
		if err = cmp.Or(err, response.Body.Close()); err == nil && response.StatusCode != http.StatusOK {
			return &client.Error{Status: response.StatusCode, Detail: action + ": " + string(body)}
		}
		if err != nil || into == nil {
			return err
		}
		return json.Unmarshal(body, into)
	})
}

func (t *target) sample(ctx context.Context) (s sample, err error) {
	if err := t.control(ctx, "sample", &s); err != nil {
		return s, err
	}
	if t.redis != nil {
		info := t.redis.InfoMap(ctx, "memory")
		used, err := strconv.ParseFloat(info.Item("Memory", "used_memory"), 64)
		s[diskMB] = used / 1e6
		return s, cmp.Or(info.Err(), err)
	}
	entries, err := os.ReadDir(t.settings.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // it may have been compacted away
			s[diskMB] += float64(info.Size()) / 1e6
		}
	}
	return s, err
}
