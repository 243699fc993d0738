package drain

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render/outfile"
)

// heading is a journal's first line. Each further line is an entry.
type heading struct {
	Campaign string `json:"campaign"`
	Run      string `json:"run"` // starts the idempotency keys
	Limit    int    `json:"limit"`
}

type entry struct {
	Page int `json:"page"` // from 1
	api.ClaimReply
}

// journal is the pages that a run has claimed. Each is synced before the next is asked for.
type journal struct {
	heading
	file          *os.File
	pages         int
	done, resumed bool
	written       time.Time // when an earlier run last wrote to it
}

// openJournal starts a journal, or goes on with one and gives take its ids.
func openJournal(path string, wanted heading, take func(ids []string) error) (_ *journal, err error) {
	j := &journal{}
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	if err = j.read(wanted.Campaign, take); err == nil && !j.resumed {
		j.heading = wanted
		j.Run = rand.Text()
		err = writeLine(j.file, j.heading)
		outfile.SyncName(path)
	}
	if err != nil {
		j.close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

var errNoJournal = errors.New("it is damaged, or is not a journal of claims; 'uniques campaign claims' lists what was claimed")

// startsLikeHeading tells a heading that was cut off from some other file of one line.
func startsLikeHeading(line []byte) bool {
	const start = `{"campaign":`
	return strings.HasPrefix(start, string(line[:min(len(line), len(start))]))
}

// read cuts off a last line that was never finished.
func (j *journal) read(campaign string, take func(ids []string) error) error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	j.written = info.ModTime()
	for lines, whole := bufio.NewReader(j.file), int64(0); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && len(line) > 0 {
			if !j.resumed && !startsLikeHeading(line) {
				return errNoJournal
			}
			return cmp.Or(os.Truncate(j.file.Name(), whole), os.Chtimes(j.file.Name(), j.written, j.written))
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var e entry
		whole += int64(len(line))
		switch {
		case !j.resumed && json.Unmarshal(line, &j.heading) == nil && j.Run != "":
			j.resumed = true
			if j.Campaign != campaign {
				return fmt.Errorf("it belongs to the campaign %q; finish that, or name another file", j.Campaign)
			}
		case !j.resumed || json.Unmarshal(line, &e) != nil || e.Page < 1 || e.Page > j.pages+1:
			return errNoJournal
		case e.Page > j.pages: // two runs at once get the same pages, and both write them
			j.pages, j.done = e.Page, e.Done
			if err := take(e.IDs); err != nil {
				return err
			}
		}
	}
}

func writeLine[Value any](file *os.File, value Value) error {
	return cmp.Or(json.NewEncoder(file).Encode(value), file.Sync())
}

func (j *journal) add(page api.ClaimReply) error {
	j.pages, j.done = j.pages+1, page.Done
	return writeLine(j.file, entry{j.pages, page})
}

func (j *journal) close() { _ = j.file.Close() } // all that counts has been synced

func (j *journal) remove() error {
	j.close()
	if err := os.Remove(j.file.Name()); !os.IsNotExist(err) {
		return err
	}
	return nil
}
