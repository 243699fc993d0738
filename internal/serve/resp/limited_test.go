package resp

import (
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestATokenForOneJob(t *testing.T) {
	server := start(t)
	server.putStream("site", api.StreamSettings{ID: []string{"user"}})
	token, err := server.Engine.PutToken(t.Context(), "partner", api.TokenSettings{Can: []string{"write"}, On: []string{"streams/site"}})
	testkit.Must(t, err)
	c := server.dial()
	c.says(
		"AUTH partner "+token.Secret, "+OK", "PING", "+PONG", "UQ.ADD site user ann", ":1", "UQ.COUNT site", "-NOPERM…",
		"UQ.ONCE k UQ.ADD other user ann", "-NOPERM…", "UQ.ALLOW site ann", "-NOPERM…", "PFADD site a", "-NOPERM…", "INFO", "-NOPERM…",
	)
	testkit.Must(t, server.Engine.DeleteToken(t.Context(), "partner"))
	c.says("UQ.ADD site user bob", "-NOAUTH…")
}
