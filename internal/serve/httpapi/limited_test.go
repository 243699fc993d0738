package httpapi_test

import (
	"bytes"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestATokenDoesOnlyItsJob(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	server := httpapi.New(httpapi.Config{Engine: w.Engine, Tokens: auth.Tokens{Admin: "admin"}, Log: slog.New(slog.DiscardHandler)})
	ask := func(secret, request string) *httptest.ResponseRecorder {
		parts := strings.SplitN(request+" ", " ", 3)
		r, reply := httptest.NewRequest(parts[0], parts[1], strings.NewReader(parts[2])), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer "+secret)
		r.Header.Set("Content-Type", map[string]string{"/sign-in": "application/x-www-form-urlencoded"}[parts[1]])
		server.ServeHTTP(reply, r)
		return reply
	}
	status := func(secret, request string) int { return ask(secret, request).Code }
	opensDashboard := func(secret string) bool {
		return !strings.Contains(ask(secret, "GET /").Body.String(), `name="token"`) || len(ask("", "POST /sign-in token="+secret+"&").Result().Cookies()) > 0
	}
	enginetest.Is(w, opensDashboard("admin"), "true")
	enginetest.Must(w.PutStream(w.Ctx, "site", api.StreamSettings{ID: []string{"id"}, Mode: api.ModeExact}))
	enginetest.Must(w.PutList(w.Ctx, "optouts", enginetest.Lines("1"), api.Upload{}))
	jobs := map[string]api.TokenSettings{
		"partner": {Can: []string{"write"}, On: []string{"streams/site"}},
		"analyst": {Can: []string{"read"}, On: []string{"streams/*"}},
		"stop":    {Can: []string{"write"}, On: []string{"lists/optouts"}},
		"scraper": {Can: []string{"metrics"}},
	}
	whoMay := map[string]string{
		`POST /v1/streams/site/events {"id":1}`: "partner", `POST /v1/streams/other/events {"id":1}`: "",
		"GET /v1/streams/site/count": "analyst", "GET /v1/streams": "analyst", "GET /v1/lists": "", "DELETE /v1/streams/site": "",
		`POST /v1/sets/count {"stream":"site"}`: "analyst", `POST /v1/sets/count {"all":[{"stream":"site"}],"none":[{"list":"optouts"}]}`: "",
		`POST /v1/sets/members {"list":"optouts"}`: "", "GET /v1/lists/optouts/members": "", "POST /v1/campaigns/site/claim": "",
		"POST /v1/lists/optouts/add 2": "stop", "POST /v1/lists/optouts/remove 2": "",
		"GET /metrics": "scraper", "GET /v1/storage": "", `POST /v1/erase {"ids":["1"]}`: "", "GET /v1/backup": "", "GET /v1/tokens": "", `PUT /v1/tokens/x {"can":["metrics"]}`: "",
	}
	for name, settings := range jobs {
		secret := enginetest.Must(w.PutToken(w.Ctx, name, settings)).Secret
		for request, who := range whoMay {
			if got := status(secret, request); who == name && got != 200 || who != name && got != 403 {
				t.Errorf("%s: %s: %d", name, request, got)
			}
		}
		w.OK(w.Engine.Store.Scan(w.Ctx, 0, func(_ store.Key, value []byte) error {
			enginetest.Is(w, bytes.Contains(value, []byte(secret)), "false")
			return nil
		}))
		enginetest.Is(w, opensDashboard(secret), "false")
		w.Refuses(409, "exists", enginetest.Err(w.PutToken(w.Ctx, name, settings)))
		enginetest.Is(w, status(secret+"x", "GET /metrics"), "401")
		w.OK(w.Another().DeleteToken(w.Ctx, name))
		enginetest.Is(w, status(secret, "GET /metrics"), "401")
	}
	w.Refuses(422, "on:", enginetest.Err(w.PutToken(w.Ctx, "t", api.TokenSettings{Can: []string{"admin"}, On: []string{"campaigns/c"}})))
}
