package httpapi

import (
	"net/http"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// routes is the whole API. A route is served, checked and described from its one entry here.
func (s *Server) routes() []route {
	const anyone, reader, writer, admin = auth.Anyone, auth.Reader, auth.Writer, auth.Admin
	const stream, filter, deck = "/v1/streams/{name}", "/v1/seen/{name}", "/v1/decks/{name}"
	const list, channel, campaign = "/v1/lists/{name}", "/v1/channels/{name}", "/v1/campaigns/{name}"
	e := s.Engine
	return []route{
		{"GET /v1/streams", reader, "listStreams", "List the streams", listing(e.Streams, func(all []api.Stream) api.StreamList { return api.StreamList{Streams: all} })},
		{"PUT " + stream, admin, "putStream", "Make a stream, or change keep, max_values, web and by", takes[api.StreamSettings](replies(s.putStream))},
		{"GET " + stream, reader, "getStream", "Show a stream's settings and what it stores", byName(e.Stream)},
		{"DELETE " + stream, admin, "deleteStream", "Delete a stream and its data", deletes(e.DeleteStream)},
		{"GET " + stream + "/settings", reader | writer, "getStreamSettings", "Show a stream's settings alone", byName(e.StreamSettings)},
		{"POST " + stream + "/events", writer, "sendEvents", "Count events: one object, an array, or JSON Lines", keyed[api.Event](replies(s.sendEvents))},
		{"GET " + stream + "/files/{file}", writer, "getFileMarks", "Show how far the files with this first record have been counted", byPart("file", e.FileMarks)},
		{"GET " + stream + "/topics/{topic}", reader | writer, "getTopicOffsets", "Show how far a Kafka topic has been counted", byPart("topic", s.topicOffsets)},
		{"POST " + stream + "/topics/{topic}", writer, "sendMessages", "Count a topic's messages and move its offsets, in one write", takes[api.Message](replies(s.sendMessages))},
		{"POST " + stream + "/import", admin, "importCells", "Unite sketches, bitmaps and ids with a stream's periods", s.importCells()},
		{"GET " + stream + "/export", reader, "exportCells", "List a stream's periods as HyperLogLogs, a page at a time", withQuery(e.Export)},
		{"GET " + stream + "/count", reader, "count", "Count events and uniques", withQuery(e.Count)},
		{"GET " + stream + "/member", reader, "member", "Ask whether an id was seen", withQuery(s.member)},
		{"GET " + stream + "/cohorts", reader, "cohorts", "Show retention", withQuery(s.cohorts)},
		{"GET " + stream + "/lifecycle", reader, "lifecycle", "Count the new, retained, returned and lapsed ids of each period", withQuery(s.lifecycle)},
		{"GET " + stream + "/frequency", reader, "frequency", "Count the ids that were active on each number of days", withQuery(e.Frequency)},
		{"POST /v1/sets/count", reader, "countSet", "Count a set", withBody(maxJSONBytes, s.countSet)},
		{"POST /v1/sets/members", reader, "listSetMembers", "List a set's ids, a page at a time", withBody(maxJSONBytes, s.members)},

		{"GET /uq.js", anyone, "pageScript", "Show the script that reports a website's page views", serves(serveScript)},
		{"POST " + hitPath, anyone, "hit", "Count a page view; the Origin header must be in the stream's setting web", s.hitEndpoint()},
		{"GET " + stream + "/counter", anyone, "counter", "Show a website's totals, if the stream's setting web has counter", s.counter()},
		{"GET " + stream + "/counter.svg", anyone, "counterBadge", "Show the counter's visitors as an image", s.badge()},

		{"GET /v1/seen", reader, "listSeenFilters", "List the seen filters", listing(e.SeenFilters, func(all []api.SeenFilter) api.SeenFilterList { return api.SeenFilterList{Filters: all} })},
		{"PUT " + filter, admin, "putSeenFilter", "Make a seen filter, or change its keep", withBody(maxJSONBytes, e.PutSeenFilter)},
		{"GET " + filter, reader, "getSeenFilter", "Show a seen filter", byName(e.SeenFilter)},
		{"DELETE " + filter, admin, "deleteSeenFilter", "Delete a seen filter that no deck uses", deletes(e.DeleteSeenFilter)},
		{"POST " + filter + "/unseen", writer, "unseen", "Return the first unseen items, and mark them", keyed[api.UnseenQuery](withItems(e.UnseenRaw))},
		{"POST " + filter + "/mark", writer, "mark", "Mark items as seen", keyed[api.SubjectItems](withItems(e.MarkRaw))},
		{"POST " + filter + "/unmark", writer, "unmark", "Make items unseen again", keyed[api.SubjectItems](withItems(e.UnmarkRaw))},
		{"GET " + filter + "/subjects/{subject}", reader, "countSeen", "Count a subject's items", byPart("subject", s.countSeen)},
		{"GET " + filter + "/subjects/{subject}/members", reader, "listSeenMembers", "List a subject's items, a page at a time", queries(s.seenMembers)},
		{"DELETE " + filter + "/subjects/{subject}", writer, "forget", "Delete all that a subject has seen", deletesPart("subject", e.Forget)},

		{"GET /v1/decks", reader, "listDecks", "List the decks", listing(e.Decks, func(all []api.Deck) api.DeckList { return api.DeckList{Decks: all} })},
		{"PUT " + deck, admin, "putDeck", "Make a deck", withBody(maxJSONBytes, e.PutDeck)},
		{"GET " + deck, reader, "getDeck", "Show a deck", byName(e.Deck)},
		{"DELETE " + deck, admin, "deleteDeck", "Delete a deck and its profiles", deletes(e.DeleteDeck)},
		{"POST " + deck + "/profiles", writer, "sendProfiles", "Add or replace profiles: one object, an array, or JSON Lines", keyed[[]api.Profile](replies(s.sendProfiles))},
		{"GET " + deck + "/profiles/{id}", reader, "getProfile", "Show a profile, with its exact position", byPart("id", e.Profile)},
		{"DELETE " + deck + "/profiles/{id}", writer, "deleteProfile", "Take a profile out of a deck", deletesPart("id", e.DeleteProfile)},
		{"POST " + deck + "/next", writer, "next", "Deal a subject's next cards, and mark them as seen", keyed[api.NextQuery](replies(s.next))},

		{"GET /v1/lists", reader, "listLists", "List the lists", listing(e.Lists, func(all []api.List) api.ListList { return api.ListList{Lists: all} })},
		{"PUT " + list, admin, "putList", "Make a list of a file's ids, or replace one", uploads(s.putList)},
		{"GET " + list, reader, "getList", "Show a list's size and id rules", byName(e.List)},
		{"DELETE " + list, admin, "deleteList", "Delete a list that is not in use", deletes(e.DeleteList)},
		{"POST " + list + "/add", admin, "addToList", "Add a file's ids to a list", keyed[file](uploads(e.AddToList))},
		{"POST " + list + "/remove", admin, "removeFromList", "Remove a file's ids from a list", keyed[file](uploads(e.RemoveFromList))},
		{"GET " + list + "/members", reader, "listListMembers", "List a list's ids, a page at a time", withQuery(e.ListMembers)},

		{"GET /v1/channels", reader, "listChannels", "List the channels", listing(e.Channels, func(all []api.Channel) api.ChannelList { return api.ChannelList{Channels: all} })},
		{"PUT " + channel, admin, "putChannel", "Make a channel, or change its caps and blocklists", withBody(maxJSONBytes, e.PutChannel)},
		{"GET " + channel, reader, "getChannel", "Show a channel", byName(e.Channel)},
		{"DELETE " + channel, admin, "deleteChannel", "Delete a channel that has no campaigns", deletes(e.DeleteChannel)},
		{"POST " + channel + "/allow", writer, "allow", "Ask whether to send to some ids now, and count the sends", keyed[api.AllowQuery](writes[api.AllowReply](s.allow))},
		{"GET " + channel + "/ids/{id}", reader, "channelWhy", "Show whether an id may be sent to, and why", byPart("id", e.ChannelWhy)},
		{"POST " + channel + "/sends", admin, "addSends", "Record past sends from a file", keyed[file](uploads(s.addSends))},

		{"POST /v1/erase", admin, "erase", "Remove ids from the store, and say what is kept", takes[api.EraseQuery](replies(s.erase))},

		{"GET /v1/tokens", admin, "listTokens", "List the tokens for one job", listing(e.Tokens, func(all []api.Token) api.TokenList { return api.TokenList{Tokens: all} })},
		{"PUT /v1/tokens/{name}", admin, "putToken", "Make a token, and show its secret this once", withBody(maxJSONBytes, e.PutToken)},
		{"GET /v1/tokens/{name}", admin, "getToken", "Show what a token may do", byName(e.ShowToken)},
		{"DELETE /v1/tokens/{name}", admin, "deleteToken", "Revoke a token", deletes(e.DeleteToken)},

		{"GET /v1/campaigns", reader, "listCampaigns", "List the campaigns", listing(e.Campaigns, func(all []api.Campaign) api.CampaignList { return api.CampaignList{Campaigns: all} })},
		{"PUT " + campaign, admin, "putCampaign", "Make a campaign, or change its audience", withBody(maxJSONBytes, e.PutCampaign)},
		{"GET " + campaign, reader, "getCampaign", "Show a campaign", byName(e.Campaign)},
		{"DELETE " + campaign, admin, "deleteCampaign", "Delete a campaign and its claims", deletes(e.DeleteCampaign)},
		{"GET " + campaign + "/reach", reader, "reach", "Count whom a campaign can reach, and why not the others", byName(e.Reach)},
		{"GET " + campaign + "/ids/{id}", reader, "campaignWhy", "Show whether a campaign can claim an id, and why not", byPart("id", e.CampaignWhy)},
		{"POST " + campaign + "/claim", writer, "claim", "Take ids to send to; it needs an Idempotency-Key", keyed[api.ClaimQuery](writes[api.ClaimReply](s.claim))},
		{"POST " + campaign + "/release", writer, "release", "Give back ids that were not sent to", keyed[api.ReleaseQuery](replies(s.release))},
		{"GET " + campaign + "/claims", reader, "listClaims", "List a campaign's claims, a page at a time", withQuery(e.Claims)},
		{"GET " + campaign + "/claims/{claim}", reader, "getClaim", "Fetch a claim's ids again", byPart("claim", e.ClaimDetails)},

		{"GET /v1/backup", admin, "backup", "Download the whole store as one file, for uniques restore", writes[file](s.backup)},
		{"GET /v1/storage", reader, "storage", "Show what takes the store's space; it reads the whole store", replies(func(c *call) (api.StorageReport, error) { return e.Storage(c.ctx) })},

		{homePattern, anyone, "home", "Show the dashboard, or where tokens are set a form to sign in to it", endpoint{handle: s.home}},
		{"GET /assets/{version}/{file}", anyone, "asset", "Show the dashboard's styles, script or icon", endpoint{handle: asset}},
		{"GET /sign-in", anyone, "signInForm", "Lead to the dashboard, which has the form", endpoint{handle: toHome, status: http.StatusSeeOther}},
		{"POST /sign-in", anyone, "signIn", "Trade a token, sent in a form, for a cookie that opens the dashboard", endpoint{handle: s.signIn, status: http.StatusSeeOther}},
		{"POST /sign-out", anyone, "signOut", "Drop the dashboard's cookie", endpoint{handle: s.signOut, status: http.StatusSeeOther}},

		{"GET /healthz", anyone, "health", "Answer while the process lives", replies(func(*call) (health, error) { return health{"ok"}, nil })},
		{"GET /readyz", anyone, "readiness", "Answer while the store can be read", replies(s.ready)},
		{metricsPattern, reader, "metrics", "Show Prometheus metrics", serves(s.metrics.handler.ServeHTTP)},
		{"GET /openapi.json", anyone, "openAPI", "Show this document", serves(s.openAPI)},
	}
}
