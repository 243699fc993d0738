package stored

import (
	"time"

	"github.com/uniques-dev/uniques/api"
)

// FileMarks are how far the files that share a first record have been counted.
type FileMarks struct {
	Version int64      `json:"version"`
	Marks   []FileMark `json:"marks"`
}

// FileMark is an offset in a file, with the hash of everything before it.
type FileMark struct {
	Offset int64  `json:"offset"`
	Hash   string `json:"hash"`
	Ended  bool   `json:"ended,omitempty"`
	Passed bool   `json:"passed,omitempty"`
}

// API returns the marks as a reply has them.
func (m FileMarks) API() api.FileMarks {
	return api.FileMarks{Version: m.Version, Marks: convert(m.Marks, func(m FileMark) api.FileMark { return api.FileMark(m) })}
}

// TopicOffset is how far a partition has been counted.
type TopicOffset struct {
	TopicID   string `json:"topic_id"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Rejected  int64  `json:"rejected"`

	LeaderEpoch *int32 `json:"leader_epoch,omitempty"`
}

// ClaimSummary is a claim without its ids.
type ClaimSummary struct {
	Claim          string    `json:"claim"`
	IdempotencyKey string    `json:"idempotency_key"`
	Time           time.Time `json:"time"`
	Size           int64     `json:"size"`
	Released       int64     `json:"released"`
}

// The replies that are kept under an idempotency key, to be given again to a repeat.
type (
	// EventsReply answers a batch of events or of profiles.
	EventsReply struct {
		Accepted int64        `json:"accepted"`
		Rejected int64        `json:"rejected"`
		Errors   []eventError `json:"errors"`
	}
	eventError struct {
		Line   int    `json:"line"`
		Reason string `json:"reason"`
	}
	// UploadReply answers a file of ids.
	UploadReply struct {
		Size     int64    `json:"size"`
		Skipped  int64    `json:"skipped"`
		Warnings []string `json:"warnings,omitempty"`
	}
	// SeenReply answers any change to a subject's items. Each operation fills in its own field.
	SeenReply struct {
		Items    []string `json:"items,omitzero"`
		Marked   int64    `json:"marked,omitempty"`
		Unmarked int64    `json:"unmarked,omitempty"`
	}
	// NextReply has the cards that were dealt.
	NextReply struct {
		Cards []Card `json:"cards"`
	}
	// Card is a profile as a subject was shown it.
	Card struct {
		ID         string  `json:"id"`
		SharedTags int     `json:"shared_tags"`
		KM         float64 `json:"km"`
	}
	// ClaimReply names a claim. The ids are stored with the claim itself.
	ClaimReply struct {
		Claim string `json:"claim"`
		Done  bool   `json:"done"`
	}
	// AllowReply has the ids of a request that were refused. It holds no id, since a repeat brings them again.
	AllowReply struct {
		Refusals []Refusal `json:"refusals,omitempty"`
	}
	// Refusal is about the id at a place in its request. RetryAt is a Unix time, or 0.
	Refusal struct {
		Place   int    `json:"place"`
		Reason  string `json:"reason"`
		RetryAt int64  `json:"retry_at,omitempty"`
	}
	// ReleaseReply answers a release.
	ReleaseReply struct {
		Released int64    `json:"released"`
		Warnings []string `json:"warnings,omitempty"`
	}
)

// EventsReplyOf returns the stored form.
func EventsReplyOf(r api.EventsReply) EventsReply {
	return EventsReply{r.Accepted, r.Rejected, convert(r.Errors, func(e api.EventError) eventError { return eventError(e) })}
}

// API undoes [EventsReplyOf].
func (r EventsReply) API() api.EventsReply {
	return api.EventsReply{Accepted: r.Accepted, Rejected: r.Rejected, Errors: convert(r.Errors, func(e eventError) api.EventError { return api.EventError(e) })}
}

// API returns the reply as it is sent.
func (r NextReply) API() api.NextReply {
	return api.NextReply{Cards: convert(r.Cards, func(c Card) api.Card { return api.Card(c) })}
}
