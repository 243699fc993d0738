// Package stored has the types in which the engine stores settings and replies, as JSON. Each mirrors a type of
// package api, and is kept apart from it so that a change to the API never changes a format on disk by accident.
// Where the fields are the same a plain conversion goes between the two, and stops compiling when api's type changes.
//
// The JSON names here are part of the store's format. A field may be added if its absence means what it meant before.
package stored

import "github.com/uniques-dev/uniques/api"

// StreamSettings are a stream's settings, with every default filled in.
type StreamSettings struct {
	ID         []string            `json:"id"`
	By         []string            `json:"by"`
	Time       string              `json:"time"`
	TZ         string              `json:"tz"`
	Mode       string              `json:"mode"`
	ExactBelow *int                `json:"exact_below"`
	Keep       keep                `json:"keep"`
	MaxValues  *int                `json:"max_values"`
	Normalize  map[string][]string `json:"normalize"`
	Link       *link               `json:"link"`
	Web        *web                `json:"web,omitempty"`
	Feed       []string            `json:"feed,omitempty"`
	Serializer string              `json:"serializer,omitempty"`
}

type keep struct {
	Hour  string `json:"hour"`
	Day   string `json:"day"`
	Month string `json:"month"`
}

type link struct {
	Anonymous string `json:"anonymous"`
	Known     string `json:"known"`
}

type web struct {
	Origins []string `json:"origins"`
	Counter bool     `json:"counter"`
}

// StreamSettingsOf returns the stored form.
func StreamSettingsOf(s api.StreamSettings) StreamSettings {
	return StreamSettings{s.ID, s.By, s.Time, s.TZ, s.Mode, s.ExactBelow, keep(s.Keep), s.MaxValues, s.Normalize, (*link)(s.Link), (*web)(s.Web), append([]string(nil), s.Feed...), s.Serializer}
}

// API undoes [StreamSettingsOf].
func (s StreamSettings) API() api.StreamSettings {
	return api.StreamSettings{
		ID: s.ID, By: s.By, Time: s.Time, TZ: s.TZ, Mode: s.Mode, ExactBelow: s.ExactBelow,
		Keep: api.Keep(s.Keep), MaxValues: s.MaxValues, Normalize: s.Normalize, Link: (*api.Link)(s.Link),
		Web: (*api.Web)(s.Web), Feed: s.Feed, Serializer: s.Serializer,
	}
}

// SeenSettings are a seen filter's settings.
type SeenSettings struct {
	Keep string `json:"keep"`
}

// DeckSettings are a deck's settings.
type DeckSettings struct {
	Seen string `json:"seen"`
}

// ChannelSettings are a channel's settings.
type ChannelSettings struct {
	OncePer    string   `json:"once_per"`
	Blocklists []string `json:"blocklists"`
	TZ         string   `json:"tz"`
	Caps       []Cap    `json:"caps,omitempty"`
}

// Cap is one of a channel's rules.
type Cap struct {
	Count int    `json:"count"`
	Per   string `json:"per"`
}

// CampaignSettings are a campaign's settings.
type CampaignSettings struct {
	Channel  string `json:"channel"`
	Audience Set    `json:"audience"`
}

// Set is a set expression.
type Set struct {
	Stream string `json:"stream,omitempty"`
	selection
	behavior
	List string `json:"list,omitempty"`
	All  []Set  `json:"all,omitempty"`
	Any  []Set  `json:"any,omitempty"`
	None []Set  `json:"none,omitempty"`
}

type selection struct {
	ID    string   `json:"id,omitempty"`
	Where []string `json:"where,omitempty"`
	From  string   `json:"from,omitempty"`
	To    string   `json:"to,omitempty"`
	Last  string   `json:"last,omitempty"`
}

type behavior struct {
	MinDays *int `json:"min_days,omitempty"`
	MaxDays *int `json:"max_days,omitempty"`
	Streak  *int `json:"streak,omitempty"`
	First   bool `json:"first,omitempty"`
}

// SetOf returns the stored form.
func SetOf(s api.Set) Set {
	return Set{s.Stream, selection(s.Selection), behavior(s.Behavior), s.List, convert(s.All, SetOf), convert(s.Any, SetOf), convert(s.None, SetOf)}
}

// API undoes [SetOf].
func (s Set) API() api.Set {
	return api.Set{
		Stream: s.Stream, Selection: api.Selection(s.selection), Behavior: api.Behavior(s.behavior), List: s.List,
		All: convert(s.All, Set.API), Any: convert(s.Any, Set.API), None: convert(s.None, Set.API),
	}
}

// convert never returns nil, so that an empty list is [] in a reply.
func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
