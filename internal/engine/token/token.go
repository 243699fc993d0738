// Package token is the engine's tokens for one job. It makes their secrets, and stores each only as a hash, beside
// what it may do. Package auth decides by that whether a request is let in.
package token

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// A secret is: prefix | the token's name in base64 | '.' | 128 random bits. The name lets one read find its hash.
const prefix = "uq_"

const maxResources = 100

type state struct {
	Can  []string `json:"can"`
	On   []string `json:"on"`
	Hash []byte   `json:"hash"`
}

type record = catalog.Record[state]

// Service is the tokens of one store. It is safe for concurrent use.
type Service struct{ tokens *catalog.Table[state] }

// New returns the service of a catalog.
func New(c *catalog.Catalog) *Service {
	return &Service{catalog.NewTable(c, catalog.Kind[state]{Noun: "token", Records: catalog.Shared + "o"})}
}

func show(r *record) api.Token {
	return api.Token{Name: r.Name, TokenSettings: api.TokenSettings{Can: r.State.Can, On: r.State.On}}
}

func check(s api.TokenSettings) error {
	if len(s.Can) == 0 {
		return api.InvalidSetting("can", "give at least one of read, write, admin and metrics")
	}
	for _, right := range s.Can {
		if !slices.Contains([]string{api.CanRead, api.CanWrite, api.CanAdmin, api.CanMetrics}, right) {
			return api.InvalidSetting("can", "%.40q is not read, write, admin or metrics", right)
		}
		if right != api.CanMetrics && len(s.On) == 0 || len(s.On) > maxResources {
			return api.InvalidSetting("on", "name 1 to %d resources, as in streams/site, or * for everything", maxResources)
		}
	}
	for _, resource := range s.On {
		kind, name, _ := strings.Cut(resource, "/")
		refers := slices.Contains([]string{"decks", "channels", "campaigns"}, kind)
		switch {
		case resource == "*":
		case name == "" || len(name) > catalog.MaxNameBytes || !refers && !slices.Contains([]string{"streams", "seen", "lists"}, kind):
			return api.InvalidSetting("on", "cannot read %.240q: want streams, seen, decks, lists, channels or campaigns, a slash, and a name or *", resource)
		case refers && slices.Contains(s.Can, api.CanAdmin):
			return api.InvalidSetting("on", "admin on %.240q could point it at other resources and so read their ids; give admin only on streams, seen, lists or *", resource)
		}
	}
	return nil
}

// Put makes a token, and returns it with its secret.
func (v *Service) Put(ctx context.Context, name string, settings api.TokenSettings) (api.Token, error) {
	if err := check(settings); err != nil {
		return api.Token{}, err
	}
	secret := prefix + base64.RawURLEncoding.EncodeToString([]byte(name)) + "." + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	r, err := v.tokens.Put(ctx, name, func(old *record, _ *store.Write) (state, error) {
		if !old.IsNew() {
			return state{}, api.Errorf(api.ErrConflict, "the token %q exists; make its successor under another name, and then delete it", name)
		}
		return state{Can: settings.Can, On: append([]string{}, settings.On...), Hash: hash[:]}, nil
	})
	if err != nil {
		return api.Token{}, err
	}
	made := show(r)
	made.Secret = secret
	return made, nil
}

// Find returns the token that has a secret, or nil. It asks the store each time, so a revocation holds at once on every server.
func (v *Service) Find(ctx context.Context, secret string) (*api.Token, error) {
	rest, hasPrefix := strings.CutPrefix(secret, prefix)
	encoded, _, _ := strings.Cut(rest, ".")
	name, _ := base64.RawURLEncoding.DecodeString(encoded) // a wrong name cannot match the hash
	if !hasPrefix || len(name) > catalog.MaxNameBytes {
		return nil, nil
	}
	r, err := v.tokens.Get(ctx, string(name))
	if errors.Is(err, api.ErrNotFound) {
		return nil, nil
	}
	hash := sha256.Sum256([]byte(secret))
	if err != nil || subtle.ConstantTimeCompare(hash[:], r.State.Hash) != 1 {
		return nil, err
	}
	return new(show(r)), nil
}

// Get returns what a token may do.
func (v *Service) Get(ctx context.Context, name string) (api.Token, error) {
	return catalog.ShowOne(ctx, v.tokens, name, show)
}

// List returns the tokens in the order of their names.
func (v *Service) List(ctx context.Context) ([]api.Token, error) {
	return catalog.ShowAll(ctx, v.tokens, show)
}

// Delete revokes a token.
func (v *Service) Delete(ctx context.Context, name string) error { return v.tokens.Delete(ctx, name) }
