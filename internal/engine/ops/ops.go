// Package ops has the one interface of everything that can be asked of a store. The engine
// satisfies it in this process, and the client over HTTP. The commands, the connectors and
// the dashboard are written against it, so each works the same way on either.
package ops

import (
	"context"
	"io"

	"github.com/uniques-dev/uniques/api"
)

// Operations gives the same replies and the same kinds of error on the engine and on the
// client. Each method is documented in package client. It is safe for concurrent use.
type Operations interface {
	// Streams.
	PutStream(ctx context.Context, name string, settings api.StreamSettings) (api.StreamSettings, error)
	Stream(ctx context.Context, name string) (api.StreamDetails, error)
	StreamSettings(ctx context.Context, name string) (api.StreamSettings, error)
	Streams(ctx context.Context) ([]api.Stream, error)
	DeleteStream(ctx context.Context, name string) error

	// Events on their way in.
	Send(ctx context.Context, stream, idempotencyKey string, events ...api.Event) (api.EventsReply, error)
	SendBatch(ctx context.Context, stream string, batch api.Batch) (api.EventsReply, error)
	FileMarks(ctx context.Context, stream, file string) (api.FileMarks, error)
	TopicOffsets(ctx context.Context, stream, topic string) ([]api.TopicOffset, error)
	SendMessages(ctx context.Context, stream, topic string, steps []api.TopicStep, messages []api.Message) (api.MessagesReply, error)
	Import(ctx context.Context, stream string, cells api.Import) (api.ImportReply, error)

	// Questions about streams and sets.
	Count(ctx context.Context, stream string, q api.CountQuery) (api.CountReply, error)
	Member(ctx context.Context, stream string, s api.Selection, value ...string) (bool, error)
	Cohorts(ctx context.Context, stream string, s api.Selection, per string) (api.CohortsReply, error)
	Lifecycle(ctx context.Context, stream string, s api.Selection, per string) (api.LifecycleReply, error)
	Frequency(ctx context.Context, stream string, s api.Selection) (api.FrequencyReply, error)
	CountSet(ctx context.Context, set api.Set) (api.SetCount, error)
	Members(ctx context.Context, set api.Set, page api.Page) (api.MembersPage, error)
	Export(ctx context.Context, stream string, q api.ExportQuery) (api.ExportPage, error)

	// What a website's pages may do with no token.
	Hit(ctx context.Context, stream, origin string, hit api.Hit) error
	Counter(ctx context.Context, stream, page string) (api.Counter, error)

	// Seen filters.
	PutSeenFilter(ctx context.Context, name string, settings api.SeenSettings) (api.SeenFilter, error)
	SeenFilter(ctx context.Context, name string) (api.SeenFilter, error)
	SeenFilters(ctx context.Context) ([]api.SeenFilter, error)
	DeleteSeenFilter(ctx context.Context, name string) error
	Unseen(ctx context.Context, filter, idempotencyKey string, q api.UnseenQuery) ([]string, error)
	Mark(ctx context.Context, filter, idempotencyKey, subject string, items ...string) (int64, error)
	Unmark(ctx context.Context, filter, idempotencyKey, subject string, items ...string) (int64, error)
	CountSeen(ctx context.Context, filter, subject string) (int64, error)
	SeenMembers(ctx context.Context, filter, subject string, page api.Page) (api.MembersPage, error)
	Forget(ctx context.Context, filter, subject string) error

	// Decks.
	PutDeck(ctx context.Context, name string, settings api.DeckSettings) (api.Deck, error)
	Deck(ctx context.Context, name string) (api.Deck, error)
	Decks(ctx context.Context) ([]api.Deck, error)
	DeleteDeck(ctx context.Context, name string) error
	SendProfiles(ctx context.Context, deck, idempotencyKey string, profiles ...api.Profile) (api.EventsReply, error)
	SendProfilesJSON(ctx context.Context, deck, idempotencyKey string, profiles []byte) (api.EventsReply, error)
	Profile(ctx context.Context, deck, id string) (api.Profile, error)
	DeleteProfile(ctx context.Context, deck, id string) error
	Next(ctx context.Context, deck, idempotencyKey string, q api.NextQuery) ([]api.Card, error)

	// Lists.
	PutList(ctx context.Context, name string, file io.Reader, u api.Upload) (api.UploadReply, error)
	AddToList(ctx context.Context, name, idempotencyKey string, file io.Reader, u api.Upload) (api.UploadReply, error)
	RemoveFromList(ctx context.Context, name, idempotencyKey string, file io.Reader, u api.Upload) (api.UploadReply, error)
	List(ctx context.Context, name string) (api.List, error)
	Lists(ctx context.Context) ([]api.List, error)
	ListMembers(ctx context.Context, name string, page api.Page) (api.MembersPage, error)
	DeleteList(ctx context.Context, name string) error

	// Channels and their campaigns.
	PutChannel(ctx context.Context, name string, settings api.ChannelSettings) (api.Channel, error)
	Channel(ctx context.Context, name string) (api.Channel, error)
	Channels(ctx context.Context) ([]api.Channel, error)
	DeleteChannel(ctx context.Context, name string) error
	AddSends(ctx context.Context, channel, idempotencyKey, date string, file io.Reader, u api.Upload) (api.UploadReply, error)
	Allow(ctx context.Context, channel, idempotencyKey string, q api.AllowQuery) (api.AllowReply, error)
	ChannelWhy(ctx context.Context, channel, id string) (api.ChannelWhy, error)
	CampaignWhy(ctx context.Context, campaign, id string) (api.CampaignWhy, error)
	PutCampaign(ctx context.Context, name string, settings api.CampaignSettings) (api.Campaign, error)
	Campaign(ctx context.Context, name string) (api.Campaign, error)
	Campaigns(ctx context.Context) ([]api.Campaign, error)
	DeleteCampaign(ctx context.Context, name string) error
	Reach(ctx context.Context, campaign string) (api.Reach, error)
	Claim(ctx context.Context, campaign, idempotencyKey string, q api.ClaimQuery) (api.ClaimReply, error)
	Release(ctx context.Context, campaign, idempotencyKey string, q api.ReleaseQuery) (api.ReleaseReply, error)
	Claims(ctx context.Context, campaign string, page api.Page) (api.ClaimsPage, error)
	ClaimDetails(ctx context.Context, campaign, claim string) (api.ClaimDetails, error)

	// Tokens for one job.
	PutToken(ctx context.Context, name string, settings api.TokenSettings) (api.Token, error)
	ShowToken(ctx context.Context, name string) (api.Token, error)
	Tokens(ctx context.Context) ([]api.Token, error)
	DeleteToken(ctx context.Context, name string) error

	// The whole store.
	Erase(ctx context.Context, q api.EraseQuery) (api.EraseReply, error)
	Backup(ctx context.Context, w io.Writer) error
	Storage(ctx context.Context) (api.StorageReport, error)
}
