// Package auth decides who may do what: the tokens, the roles that they give, the passes that
// keep a browser signed in, and where a server may listen. It knows no protocol, so that
// every way in can share it.
package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Tokens are the secrets that callers may show. An empty one is not set.
type Tokens struct{ Read, Write, Admin string }

// IsEmpty reports whether no token is set. Then anyone on this machine may do anything.
func (t Tokens) IsEmpty() bool { return t == Tokens{} }

// Role is a set of bits: those that a token has, or those of which an operation needs one.
type Role uint8

// The roles. The admin token has them all.
const (
	Anyone Role = 0
	Reader Role = 1 << iota
	Writer
	Admin
)

// RolesOf compares hashes, so that the time tells nothing of a token, not even its length.
func (t Tokens) RolesOf(token string) (roles Role) {
	given := sha256.Sum256([]byte(token))
	for _, known := range [...]struct {
		token string
		roles Role
	}{{t.Read, Reader}, {t.Write, Writer}, {t.Admin, Reader | Writer | Admin}} {
		hash := sha256.Sum256([]byte(known.token))
		if subtle.ConstantTimeCompare(given[:], hash[:]) == 1 && known.token != "" {
			roles |= known.roles
		}
	}
	return roles
}

// String says which tokens have the role.
func (r Role) String() string {
	switch r {
	case Anyone:
		return "no token"
	case Reader:
		return "the read or admin token"
	case Writer:
		return "the write or admin token"
	case Admin:
		return "the admin token"
	}
	return "any token"
}

// Pass returns what a browser keeps in place of a token: when it ends, signed with the token.
// So it does not hold the token, every server with that token takes it, and changing the token ends it.
func Pass(token string, end int64) string {
	mac := hmac.New(sha256.New, []byte(token))
	fmt.Fprint(mac, "uniques dashboard until ", end)
	return fmt.Sprintf("%d.%x", end, mac.Sum(nil))
}

// AcceptsPass reports whether a pass was made with a token that may read, and has not ended.
func (t Tokens) AcceptsPass(pass string, now time.Time) bool {
	digits, _, _ := strings.Cut(pass, ".")
	end, err := strconv.ParseInt(digits, 10, 64)
	return err == nil && now.Unix() < end && slices.ContainsFunc([]string{t.Read, t.Admin}, func(token string) bool {
		return token != "" && hmac.Equal([]byte(pass), []byte(Pass(token, end)))
	})
}
