package client

import "github.com/uniques-dev/uniques/api"

// The requests and replies, which package api documents.
type (
	Error = api.Error

	ChannelSettings  = api.ChannelSettings
	Channel          = api.Channel
	ChannelList      = api.ChannelList
	CampaignSettings = api.CampaignSettings
	Campaign         = api.Campaign
	CampaignList     = api.CampaignList
	Reach            = api.Reach
	ClaimQuery       = api.ClaimQuery
	ClaimReply       = api.ClaimReply
	ReleaseQuery     = api.ReleaseQuery
	ReleaseReply     = api.ReleaseReply
	ClaimSummary     = api.ClaimSummary
	ClaimsPage       = api.ClaimsPage
	ClaimDetails     = api.ClaimDetails

	StorageReport = api.StorageReport
	StoragePart   = api.StoragePart

	Count      = api.Count
	Row        = api.Row
	CountReply = api.CountReply
	Selection  = api.Selection
	CountQuery = api.CountQuery

	DeckSettings = api.DeckSettings
	Deck         = api.Deck
	DeckList     = api.DeckList
	Profile      = api.Profile
	NextQuery    = api.NextQuery
	Card         = api.Card
	NextReply    = api.NextReply

	Event       = api.Event
	EventsReply = api.EventsReply
	EventError  = api.EventError
	Batch       = api.Batch
	Columns     = api.Columns
	FileMark    = api.FileMark
	FileMarks   = api.FileMarks
	FileStep    = api.FileStep

	Cell        = api.Cell
	Import      = api.Import
	ImportReply = api.ImportReply
	ExportQuery = api.ExportQuery
	ExportPage  = api.ExportPage

	List        = api.List
	ListList    = api.ListList
	Upload      = api.Upload
	UploadReply = api.UploadReply

	Page = api.Page

	SeenSettings   = api.SeenSettings
	SeenFilter     = api.SeenFilter
	SeenFilterList = api.SeenFilterList
	SubjectItems   = api.SubjectItems
	UnseenQuery    = api.UnseenQuery
	UnseenReply    = api.UnseenReply
	MarkReply      = api.MarkReply
	UnmarkReply    = api.UnmarkReply
	SeenCount      = api.SeenCount

	MemberReply  = api.MemberReply
	Cohort       = api.Cohort
	CohortsReply = api.CohortsReply
	Set          = api.Set
	SetCount     = api.SetCount
	MembersQuery = api.MembersQuery
	MembersPage  = api.MembersPage

	StreamSettings = api.StreamSettings
	Keep           = api.Keep
	Link           = api.Link
	Stream         = api.Stream
	StreamDetails  = api.StreamDetails
	Storage        = api.Storage
	StreamList     = api.StreamList

	TopicOffset   = api.TopicOffset
	TopicOffsets  = api.TopicOffsets
	TopicStep     = api.TopicStep
	Message       = api.Message
	MessagesReply = api.MessagesReply
)

// The modes of a stream, and the header that carries a [FileStep].
const (
	ModeApprox     = api.ModeApprox
	ModeExact      = api.ModeExact
	FileStepHeader = api.FileStepHeader
)
