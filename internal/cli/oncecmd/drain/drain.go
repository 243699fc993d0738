// Package drain is campaign claim --all: it claims all of a campaign into a file.
//
// Each page of ids is synced to a journal beside the file before the next is asked for, and has
// an idempotency key that the journal can tell again. So no id is lost or doubled, however often
// the command is interrupted.
package drain

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/render/outfile"
)

// Job is a campaign to drain.
type Job struct {
	API      ops.Operations
	Campaign string
	Limit    int // of each claim
	Path     string
	Style    render.Style
}

// Result is what a finished job did.
type Result struct {
	IDs int64
	// LeftAlone means that the file is a finished run's, and that there was nobody to add.
	LeftAlone bool
}

// Run claims page after page into the journal, and then writes the file whole.
func (j Job) Run(ctx context.Context) (result Result, err error) {
	journalPath := j.Path + ".claims"
	if _, err := os.Stat(journalPath); os.IsNotExist(err) && j.hasOldIDs() {
		if reach, err := j.API.Reach(ctx, j.Campaign); err == nil && reach.Reachable == 0 {
			return Result{LeftAlone: true}, nil
		}
		return result, j.inTheWay()
	}
	out, err := outfile.Create(j.Path) // before anything is claimed, in case it cannot be written
	if err != nil {
		return result, err
	}
	defer out.Close()
	list := render.NewIDs(out, j.Style)
	take := func(ids []string) error {
		result.IDs += int64(len(ids))
		return list.WriteAll(ids)
	}
	book, err := openJournal(journalPath, heading{Campaign: j.Campaign, Limit: j.Limit}, take)
	if err != nil {
		return result, err
	}
	defer book.close()
	// A run that was stopped just before it removed its journal has written the file already.
	if !book.done && j.hasOldIDs() {
		return result, j.inTheWay()
	}
	for mayHaveAsked := book.resumed; !book.done; mayHaveAsked = false {
		page, err := j.claim(ctx, book, mayHaveAsked)
		if api.IsRefusal(err) && book.pages == 0 && !book.resumed {
			return result, cmp.Or(book.remove(), err) // nothing has been claimed
		}
		if err == nil {
			err = cmp.Or(book.add(page), take(page.IDs))
		}
		if err != nil {
			return result, fmt.Errorf("%w; run the same command again to go on, and keep %s until then", err, journalPath)
		}
	}
	if err := list.Close(); err != nil {
		return result, err
	}
	if err := out.Commit(); err != nil {
		return result, err
	}
	return result, book.remove()
}

func (j Job) hasOldIDs() bool {
	info, err := os.Stat(j.Path)
	return err == nil && info.Size() > 0
}

func (j Job) inTheWay() error {
	return fmt.Errorf("%s exists, and may hold ids that have yet to be sent to; move it away, or name another file", j.Path)
}

// keyLife is safely within the 24 hours for which a server remembers a key.
const keyLife = 23 * time.Hour

// claim gets the journal's next page. A run that was stopped may have claimed it and lost the reply.
func (j Job) claim(ctx context.Context, book *journal, mayHaveAsked bool) (api.ClaimReply, error) {
	key := fmt.Sprint(book.Run, "-", book.pages+1)
	if mayHaveAsked && time.Since(book.written) > keyLife {
		for page, err := range api.Pages(0, func(p api.Page) (api.ClaimsPage, error) { return j.API.Claims(ctx, j.Campaign, p) }) {
			if api.StatusFor(err) == http.StatusForbidden {
				return api.ClaimReply{}, fmt.Errorf("going on after a day or more needs the admin token, to look for a lost page: %w", err)
			} else if err != nil {
				return api.ClaimReply{}, err
			}
			for _, claim := range page.Claims {
				if claim.IdempotencyKey == key {
					details, err := j.API.ClaimDetails(ctx, j.Campaign, claim.Claim)
					return api.ClaimReply{Claim: claim.Claim, IDs: details.IDs}, err
				}
			}
		}
	}
	return j.API.Claim(ctx, j.Campaign, key, api.ClaimQuery{Limit: &book.Limit})
}
