package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/period"
)

var clockStart = time.Date(2030, 1, 20, 0, 0, 0, 0, time.UTC)

// target is the server under test, with its store and its clock.
type target struct {
	*client.Client
	settings childSettings
	clock    atomic.Int64
	calls    atomic.Int64

	mu     sync.Mutex
	counts map[string]int // of faults, and of what they have cost

	child *exec.Cmd
	redis redisService
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func startTarget(ctx context.Context, o options) (t *target, err error) {
	t = &target{counts: map[string]int{}, settings: childSettings{Faults: o.faults}}
	t.clock.Store(clockStart.Unix())
	if t.settings.Dir, err = os.MkdirTemp("", "uniques-soak-"); err != nil {
		return nil, err
	}
	if o.store == "redis" {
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

func (t *target) close() error {
	return errors.Join(kill(t.child), t.redis.stop(), os.RemoveAll(t.settings.Dir))
}

func (t *target) now() time.Time { return time.Unix(t.clock.Load(), 0).UTC() }

// today counts UTC days.
func (t *target) today() int64 { return t.clock.Load() / period.DaySeconds }

func (t *target) advance(by time.Duration) { t.clock.Add(int64(by.Seconds())) }

// retry makes a call until it is answered. A refusal that no fault excuses is a failure.
func (t *target) retry(ctx context.Context, call func() error) error {
	t.calls.Add(1)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if err := call(); err == nil || !t.isExcused(err) || ctx.Err() != nil || time.Now().After(deadline) {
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

// control sets the server's clock, has it tidy, samples it, breaks its disk, or waits until it is ready.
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
	if t.settings.Faults {
		return s, nil // sizes are not judged
	}
	if err := t.control(ctx, "sample", &s); err != nil {
		return s, err
	}
	if t.settings.Redis != "" {
		info := t.redis.primary.Load().InfoMap(ctx, "memory")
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
