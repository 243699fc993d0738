package input

import (
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/period"
)

// Each log below tells of one request, and requestRead is that request as requests selects it.
const (
	clfTime     = `01/Jul/2026:10:00:05 +0000`
	isoTime     = `2026-07-01T10:00:05.123456789Z`
	clfStart    = `192.0.2.1 - - [` + clfTime + `] `
	browser     = `Mozilla/5.0 (X11; Linux) Firefox/128.0`
	nginxText   = clfStart + `"GET /p?q=1 HTTP/1.1" 404 512 "-" "` + browser + `"`
	nginxJSON   = `{"time_local":"` + clfTime + `","remote_addr":"192.0.2.1","request":"GET /p?q=1 HTTP/1.1","status":404}`
	envoyText   = `[` + isoTime + `] "GET /p?q=1 HTTP/1.1" 404 NR 0 512 12 - "192.0.2.1" "app" "id" "example.com" "-"`
	ltsvText    = "time:[" + clfTime + "]\thost:192.0.2.1\tforwardedfor:-\treq:GET /p?q=1 HTTP/1.1\tstatus:404"
	requestRead = "192.0.2.1|/p|404|07-01T10"
)

func requests() Selection {
	return Selection{IDs: []ID{{}}, ClientByDefault: true, Groups: [][]string{{"path", "status"}}, Times: true, Span: period.Always}
}

func counting() Selection { return Selection{IDs: []ID{{}}, ClientByDefault: true} }

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inDocker(text string) string {
	return `{"log":` + quoted(text) + `,"stream":"stdout","time":"` + isoTime + `"}`
}

func withFormat(t *testing.T, format string) Options {
	t.Helper()
	template, err := weblog.ParseFormat(format)
	if err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return Options{LogFormat: template}
}

func TestCarriers(t *testing.T) {
	carriers := []func(line string) string{
		func(line string) string { return inDocker(line + "\n") },
		func(line string) string { return "a-json.log:" + inDocker("Jul  1 10:00:05 web app: "+line+"\n") },
		func(line string) string { return `{"message":` + quoted(inDocker(line+"\n")) + `}` },
		func(line string) string {
			return `{"__REALTIME_TIMESTAMP":"1782900005000000","MESSAGE":` + quoted(line) + `}`
		},
		func(line string) string { return "[\n {\n  \"textPayload\": " + quoted(line) + "\n }\n]" },
	}
	for _, prefix := range []string{
		"", isoTime + " ", isoTime + " stdout F ", "[pod/web-1/nginx] ", "[pod/web-1/nginx] " + isoTime + " ",
		"web-1  | ", "\x1b[36mweb_1  |\x1b[0m ", "web-1  | " + isoTime + " ", "web.1.x7@node    | ",
		"Jul  1 10:00:05 web1 nginx: ", "<190>Jul  1 10:00:05 10.0.0.9 nginx[7]: ", "2026-07-01T10:00:05+0200 web1 docker/ab12[7]: ",
		"Wed 2026-07-01 10:00:05 UTC web1 nginx[7]: ", "<190>1 " + isoTime + " web1 nginx 7 - - ", "<190>1 " + isoTime + ` web1 nginx - - [a@1 b="c"] `,
		"access.log:", "/var/log/httpd/access_log-20260701:12:", "12:", "(standard input):", "0.log:" + isoTime + " stdout F ",
	} {
		carriers = append(carriers, func(line string) string { return prefix + line })
	}
	own := withFormat(t, `$remote_addr|$time_local|$request|$status`)
	for _, carry := range carriers {
		for _, line := range []string{nginxText, nginxJSON, envoyText, ltsvText} {
			expect(t, carry(line)+"\n"+carry(line)+"\r\n", Options{}, requests(), requestRead+" "+requestRead)
		}
		expect(t, carry("192.0.2.1|"+clfTime+"|GET /p HTTP/1.1|404"), own, requests(), requestRead)
		expect(t, carry(strings.Replace(nginxText, "192.0.2.1", "2001:db8::1", 1)), Options{}, counting(), "2001:db8::1")
	}
	expect(t, "2001:db8::1|"+clfTime+"|GET /p HTTP/1.1|404", own, counting(), "2001:db8::1")
	expect(t, "web-1 nginx "+nginxJSON, Options{}, requests(), requestRead)
	expect(t, "example.com:443 "+nginxText, Options{}, byID("host"), "example.com")
	expect(t, nginxText+"\naccess.log-"+nginxText, Options{}, counting(), "192.0.2.1!f:2: skipped")
	expect(t, `web-1  | {"user":"ann"}`, Options{}, byID("user"), "ann")
}

func TestCarrierKeepsItsOwnFields(t *testing.T) {
	event := `{"user":"ann","host":"web1","message":` + quoted(nginxText) + "}\n"
	expect(t, event, Options{}, byID("user"), "ann")
	expect(t, event, Options{}, byID("ip", "host"), "192.0.2.1\x00web1")
	expect(t, event, Options{}, byID("pth"), `!no field "pth"`)
	expect(t, "web | starting\nweb | "+nginxJSON, Options{}, byID(), "web | starting web | "+nginxJSON)
	expect(t, "Jul 1 10:00:05 web nginx: "+nginxText, Options{}, byID("4"), "web")
}

func TestSplitLinesAreJoined(t *testing.T) {
	first, second, third := nginxText[:len("192.0.2.1 ")], nginxText[len("192.0.2.1 "):50], nginxText[50:]
	for _, text := range []string{
		inDocker(nginxText+"\n") + "\n" + inDocker(first) + "\n" + inDocker(second) + "\n" + inDocker(third+"\n") + "\n",
		isoTime + " stdout F " + nginxText + "\n" + isoTime + " stdout P " + first + "\n" + isoTime + " stdout P " + second + "\n" + isoTime + " stdout F " + third + "\n",
	} {
		for _, size := range []int{0, 1, 90, 200, 333} {
			expect(t, strings.Repeat(text, 3), Options{ChunkBytes: size, Threads: 2}, requests(), strings.Join(slices.Repeat([]string{requestRead}, 6), " "))
		}
	}
}

func TestKnownFormats(t *testing.T) {
	const uwsgi = `[pid: 71|app: 0|req: 1/1] 192.0.2.1 () {40 vars in 700 bytes} [Wed Jul  1 10:00:05 2026] GET /p?q=1 => generated 5 bytes in 3 msecs `
	const caddy = "\tINFO\thttp.log.access.log0\thandled request\t" + `{"request": {"remote_ip": "192.0.2.1", "uri": "/p?q=1"}, "status": 404}`
	const istioEnd = `0 5 12 - "-" "app" "id" "example.com" "10.0.0.2:80" outbound|80||web 10.0.0.1:5 10.0.0.2:80 192.0.2.1:50100 - default`
	for _, text := range []string{
		`[` + clfTime + `] - 502, 404 404 - GET https example.com "/p?q=1" [Client 192.0.2.1] [Length 5] [Gzip 2.10] [Sent-to app] "app" "-"`,
		`[` + clfTime + `] 404 - GET http example.com "/p" [Client 192.0.2.1] [Length 5] [Gzip -] "app" "-"`,
		`[` + isoTime + `] "GET /p HTTP/2" 404 - via_upstream - "-" ` + istioEnd,
		`[` + isoTime + `] "GET /p HTTP/2" 404 - "-" "-" ` + istioEnd,
		`1782900005.250     40 192.0.2.1 TCP_MISS/404 512 GET http://example.com/p? - HIER_NONE/- text/html`,
		uwsgi + `(HTTP/1.1 404) 2 headers in 80 bytes (1 switches on core 0)`,
		uwsgi + `via sendfile() (HTTP/1.1 404) 2 headers in 80 bytes (1 switches on core 0)`,
		`{address space usage: 1 bytes/0MB} {rss usage: 1 bytes/0MB} ` + uwsgi + `(HTTP/1.1 404) 2 headers in 80 bytes`,
		nginxText + ` 80 0.002 [default-web-80] [] 10.0.0.2:80, 10.0.0.3:80 0, 5 0.001, 0.001 502, 404 ab12`,
		`192.0.2.1 - [192.0.2.1] - - [` + clfTime + `] "GET /p HTTP/1.1" 404 5 "-" "app" 80 0.002 [default-web-80] 10.0.0.2:80 5 0.001 404 ab12`,
		`[GIN] 2026/07/01 - 10:00:05 | 404 |      1.2ms |       192.0.2.1 | GET      "/p?q=1"`,
		isoTime + ` INFO:     192.0.2.1:50100 - "GET /p HTTP/1.1" 404 Not Found`,
		"2026/07/01 10:00:05.120" + caddy, "1.7829000051200000e+09" + caddy,
		`{"httpRequest":{"requestUrl":"https://example.com/p?q=1","status":404,"remoteIp":"192.0.2.1"},"timestamp":"` + isoTime + `"}`,
		`{"jsonPayload":{"remote_addr":"192.0.2.1","uri":"/p","status":404},"timestamp":"` + isoTime + `"}`,
		`{"ClientIP":"192.0.2.1","ClientRequestPath":"/p","EdgeResponseStatus":404,"EdgeStartTimestamp":"` + isoTime + `"}`,
		`{"date":"2026-07-01","time":"10:00:05","c-ip":"192.0.2.1","cs-uri-stem":"/p","sc-status":"404"}`,
		`{"start_time":"` + isoTime + `","downstream_remote_address":"192.0.2.1:5","path":"/p","response_code":404}`,
		"#separator \\x09\n#fields\tts\tid.orig_h\turi\tstatus_code\n#types\ttime\taddr\tstring\tcount\n1782900005.000100\t192.0.2.1\t/p\t404\n#close\tx\n",
		`time=` + clfTime + ` client=192.0.2.1 request=GET /p?q=1 HTTP/1.1 status=404 ua=` + browser,
		`time_local="` + clfTime + `", src="192.0.2.1", uri_path="/p", status=404, note="a status=200"`,
		`time=` + isoTime + `|remote_addr=192.0.2.1|uri=/p|status=404`,
		isoTime + ` heroku[router]: at=info method=GET path="/p?q=1" host=example.com fwd="192.0.2.1" status=404`,
	} {
		expect(t, text, Options{}, requests(), requestRead)
	}
	expect(t, `Started GET "/p" for 192.0.2.1 at 2026-07-01 10:00:05 +0000`, Options{}, timed("ip"), "192.0.2.1|07-01T10")
	expect(t, `INFO:     ::1:50100 - "GET /p HTTP/1.1" 404 Not Found`, Options{}, counting(), "::1")
	expect(t, nginxText+` 80 0.002 [default-web-80] [] 10.0.0.2:80 5 0.001 404 ab12`, Options{}, byID("proxy_upstream_name"), "default-web-80")
	expect(t, "level=info user=ann msg=\"signed in\"\nlevel=info user=\"bo b\"\n", Options{}, byID("user"), "ann bo b")
	shanghai, _ := period.LoadZone("Asia/Shanghai")
	expect(t, `{"date":"2026-07-01","time":"10:00:05","c-ip":"192.0.2.1","cs-uri-stem":"/p"}`, Options{Zone: shanghai}, timed("ip"), "192.0.2.1|07-01T10")
}

func TestLogFormat(t *testing.T) {
	const request = `GET /p?q=1 HTTP/1.1`
	for format, line := range map[string]string{
		"combined": nginxText,
		"log_format  main  '$remote_addr - $remote_user [$time_local] \"$request\" ' # it's ours\n  '$status $body_bytes_sent \"$http_referer\" '\n  '\"$http_user_agent\"';": nginxText,
		`LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"" combined`:                                                                                   nginxText,
		`"%h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%!200{User-Agent}i\""`:                                                                                                  nginxText,
		`%h %l %u %t &quot;%r&quot; %s %b &quot;%{Referer}i&quot; &quot;%{User-Agent}i&quot;`:                                                                                 nginxText,

		`"%v" "%h" "%t" "%r" "%>s"`:                                                `"example.com" "192.0.2.1" "[` + clfTime + `]" "` + request + `" "404"`,
		`%a\t%{%F}t %{%T}t.%{msec_frac}t %m %U%q %s`:                               "192.0.2.1\t2026-07-01 10:00:05.120 GET /p?q=1 404",
		`%{sec}t %{X-Forwarded-For}i %U %s 100%%`:                                  "1782900005 192.0.2.1 /p 404 100%",
		`%v,%h - [%{%Y-%m-%d %H:%M:%S %z}t] "%r" %s`:                               `web1,192.0.2.1 - [2026-07-01 10:00:05 +0000] "` + request + `" 404`,
		`$remote_addr:$remote_port $time "$request" $status`:                       `192.0.2.1:50100 01/Jul/2026:10:00:05.120 "` + request + `" 404`,
		`$time_local $request $http_user_agent $status $remote_addr`:               clfTime + " " + request + " " + browser + " 404 192.0.2.1",
		`$remote_addr|$request|$status|$time_iso8601`:                              `192.0.2.1|GET /p?a|b HTTP/1.1|404|2026-07-01T12:00:05+02:00`,
		`${msec}s $upstream_addr $remote_addr $scheme://$host$request_uri $status`: `1782900005.120s 10.0.0.2:80, 10.0.0.3:80 192.0.2.1 https://example.com/p?q=1 404`,

		`log_format j escape=json '{"a":"$remote_addr","b":"$http_user_agent",' '"c":"$uri","d":$status,"e":"$time_iso8601"}';`: `{"a":"192.0.2.1","b":"x\",\"c\":\"y","c":"/p","d":404,"e":"2026-07-01T10:00:05+00:00"}`,
	} {
		expect(t, line+"\n", withFormat(t, format), requests(), requestRead)
	}
	cookie := withFormat(t, `%h %t "%{uid}C" %D`)
	expect(t, `192.0.2.1 [`+clfTime+`] "a\"b" 7`, cookie, byID("cookie_uid"), `a"b`)
	expect(t, nginxText, cookie, counting(), `!no line fits --log-format: want "$remote_host [" where it has "192.0.2.1 - -`)
	expect(t, clfStart+`"example.com" "GET / HTTP/1.1" 200 5`, withFormat(t, "common"), counting(), "!no line fits")
	expect(t, clfStart+`"GET / HTTP/1.1" 200 5 "2.10" "-" "app"`, withFormat(t, "combined"), counting(), "192.0.2.1!goes on after the end")
	for format, want := range map[string]string{"main": "no variable", "%ci %J": "not a code", "log_format a '$status": "not closed"} {
		if _, err := weblog.ParseFormat(format); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", format, err, want)
		}
	}
}

func TestAddedFieldsShiftNothing(t *testing.T) {
	const request, referer, agent = `"GET /p HTTP/1.1" `, `"https://r.example/" `, `"curl/8.5.0" `
	const all = "192.0.2.1|/p|404|512|https://r.example/|curl/8.5.0"
	selection := byID("ip")
	selection.Groups = [][]string{{"path", "status", "bytes", "referer", "agent"}}
	for rest, want := range map[string]string{
		`"example.com" ` + request + `404 512 ` + referer + agent:   all,
		`example.com 443 ` + request + `404 512 ` + referer + agent: all + "!--log-format",
		`404 ` + request + `512 ` + referer + agent:                 all,
		request + `0.003 404 512 ` + referer + agent:                all,
		request + `"example.com" 404 512 ` + referer + agent:        all,
		request + `"404" "512" ` + referer + agent:                  all,
		request + `404 512 "2.10" ` + referer + agent:               all,
		request + `404 512 ` + referer + `"-" ` + agent:             all,
		request + `404 512 ` + agent + referer:                      all,
		request + `404 512 ` + agent:                                "192.0.2.1|/p|404|512||curl/8.5.0",
		request + `404 80 512 ` + referer + agent:                   "192.0.2.1|/p|404|80|https://r.example/|curl/8.5.0!--log-format",
		request + `404 512 - ` + browser:                            "192.0.2.1|/p|404|512||!--log-format",
	} {
		expect(t, clfStart+rest, Options{}, selection, want)
	}
	// Most lines say where the agent is, even on a line where it does not look like one.
	start := clfStart + request + `200 5 "-" "-" `
	expect(t, start+agent+"\n"+start+`"Twitterbot"`, Options{}, byID("agent"), "curl/8.5.0 Twitterbot")
	expect(t, "203.0.113.7 "+nginxText, Options{}, counting(), "192.0.2.1!two addresses")
}

func TestChainInTheClientsPlace(t *testing.T) {
	trusting := Options{TrustProxy: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}}
	for _, line := range []string{nginxText, nginxJSON, envoyText, ltsvText, "ip=192.0.2.1 uri=/p status=200"} {
		for _, chain := range []string{"198.51.100.1, 203.0.113.7, 192.0.2.1", "203.0.113.7,192.0.2.1"} {
			text := strings.Replace(line, "192.0.2.1", chain, 1)
			expect(t, text, trusting, counting(), "203.0.113.7")
			expect(t, text, Options{}, counting(), "192.0.2.1!--trust-proxy")
		}
	}
	expect(t, "#Fields: c-ip cs-uri-stem\n203.0.113.7,+192.0.2.1 /\n", trusting, counting(), "203.0.113.7")
}

func TestNoise(t *testing.T) {
	const failure = `2026/07/01 10:00:05 [error] 30#30: *1 open() failed, client: 192.0.2.9, request: "GET / HTTP/1.1"` + "\n"
	noise := strings.Repeat("/docker-entrypoint.sh: one more step\n", 600) + failure
	for _, line := range []string{nginxText, nginxJSON, envoyText, ltsvText} {
		expect(t, noise+line, Options{}, counting(), "192.0.2.1!f:1: skipped: the line is not a request (and 600 more")
		expect(t, inDocker("starting\n")+"\n"+inDocker(line+"\n"), Options{}, counting(), "192.0.2.1!not a request")
		expect(t, failure+line, Options{Strict: true}, counting(), "!f:1: the line is not a request")
	}
	expect(t, `{"level":"info","msg":"serving"}`+"\n"+nginxJSON, Options{}, counting(), "192.0.2.1!not a request")
	expect(t, `{"level":"info","msg":"serving"}`+"\n"+nginxText, Options{}, counting(), "192.0.2.1!not a request")
	expect(t, noise, Options{Format: Access}, counting(), "!unreadable")
	// Requests in another format are not noise.
	expect(t, nginxText+"\n"+strings.Repeat("192.0.2.2 GET /p 200\n", 5), Options{}, counting(), "!--log-format")
}

func TestWholeRecordsAsIDs(t *testing.T) {
	for text, want := range map[string]string{
		"192.0.2.1|" + clfTime + "|GET / HTTP/1.1": "--log-format", "Jul 1 10:00:05 db sshd[1]: bye": "--log-format",
		"user,n\nann,1\n": "the fields are user, n", `{"user":"ann","n":1}`: "the fields are user, n", "user=ann n=1": "the fields are user, n",
		"ann 1 /a\nbo 2 /b\ncy 3 /c\n": "--id", "ann\nbo\n": "", "Ann May Lee\nBo van Dam\nCy de Wit\n": "", "+1 202 555 0143\n+1 202 555 0144\n+1 202 555 0145\n": "",
		"2026-07-01 10:00:05\n": "",
	} {
		got, err := readAll(t, text, Options{}, counting())
		warned := slices.ContainsFunc(got, func(line string) bool {
			return strings.Contains(line, "took each whole") && strings.Contains(line, want)
		})
		if err != nil || warned != (want != "") {
			t.Errorf("%q: %q, %v; want a warning with %q", text, got, err, want)
		}
	}
	expect(t, "192.0.2.1 GET /p 200\n", Options{Format: Lines}, counting(), "192.0.2.1 GET /p 200")
	expect(t, "192.0.2.1 GET /p 200\n192.0.2.2 GET /p 200\n", Options{}, byID("path"), "!--log-format")
}

func TestKindsOfIDDoNotMix(t *testing.T) {
	for _, c := range []struct {
		first, second string
		mix           bool
	}{
		{nginxText, nginxJSON, true}, {nginxText, "192.0.2.7\n", true}, {"192.0.2.7\n", nginxText, true}, {nginxText, "\n", true},
		{nginxText, "2026/07/01 10:00:05 [notice] 1#1: exit\n", false}, {"ann\n", nginxText, false}, {"ann\n", "user,n\nann,1\n", false},
	} {
		inputs := []Input{{Name: "one", Reader: strings.NewReader(c.first)}, {Name: "two", Reader: strings.NewReader(c.second)}}
		reader, err := Open(t.Context(), inputs, Options{}, counting())
		if err != nil {
			t.Fatal(err)
		}
		_, err = reader.Scan(func() Consumer { return func(context.Context, *Batch) error { return nil } })
		reader.Close()
		if c.mix != (err == nil) || err != nil && (!strings.HasPrefix(err.Error(), "two: ") || !strings.Contains(err.Error(), "one gives")) {
			t.Errorf("%q and %q: %v", c.first, c.second, err)
		}
	}
}

// Whatever the format and the lines, reading neither panics nor depends on how they are cut up.
func FuzzLog(f *testing.F) {
	f.Add("", inDocker("a")+"\n"+inDocker(nginxText+"\n")+"\n", byte(3))
	f.Add("", "web | "+isoTime+" stdout P "+ltsvText+"\n<1>1 a b c d e - "+envoyText, byte(9))
	f.Add(`%h %l %u %t "%r" %s %{%T}t`, "a.log:"+nginxText, byte(1))
	f.Add(`$a $time_local|$request $host$uri`, "x "+clfTime+"|GET / HTTP/1.1 h/p", byte(1))
	f.Fuzz(func(t *testing.T, format, text string, chunk byte) {
		var options Options
		if template, err := weblog.ParseFormat(format); err == nil {
			options.LogFormat = template
		}
		want, wantErr := readAll(t, text, options, counting())
		options.ChunkBytes = 1 + int(chunk)
		got, err := readAll(t, text, options, counting())
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%q, %v\nwant %q, %v", got, err, want, wantErr)
		}
	})
}
