package weblog

import "sync"

const (
	commonFormat   = `$remote_addr $ident $remote_user [$time_local] "$request" $status $body_bytes_sent`
	combinedFormat = commonFormat + ` "$http_referer" "$http_user_agent"`

	envoyStart = `[$time] "$request" $status $response_flags `
	envoyEnd   = `$bytes_received $bytes_sent $duration $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" ` +
		`"$request_id" "$http_host" "$upstream_host"`
	istioEnd = ` $upstream_cluster $upstream_local_address $downstream_local_address $remote_addr $requested_server_name`

	proxyManagerRequest = `$request_method $scheme $host "$request_uri" [Client $remote_addr] [Length $body_bytes_sent] [Gzip $gzip_ratio] `

	uwsgiStart = `[pid: $pid|app: $app|req: $request_count] $remote_addr ($remote_user) {$vars vars in $request_length bytes} [$time] ` +
		`$request_method $request_uri => generated $body_bytes_sent bytes in $duration $duration_unit `
)

// A knownFormat is a server's default line, written with nginx's variables. To teach the reader
// another server, add a row. A server with several forms has a row for each.
type knownFormat struct{ server, format string }

// knownFormats has the longer of two forms first, since a line may go on after its format's end.
var knownFormats = []knownFormat{
	{"ingress-nginx", combinedFormat + ` $request_length $request_time [$proxy_upstream_name] [$proxy_alternative_upstream_name] ` +
		`$upstream_addr $upstream_response_length $upstream_response_time $upstream_status $req_id`},
	{"traefik", combinedFormat + ` $request_count "$router" "$server_url" ${duration}ms`},
	{"nginx-proxy-manager", `[$time_local] $upstream_cache_status $upstream_status $status - ` + proxyManagerRequest +
		`[Sent-to $server] "$http_user_agent" "$http_referer"`},
	{"nginx-proxy-manager", `[$time_local] $status - ` + proxyManagerRequest + `"$http_user_agent" "$http_referer"`},
	{"istio", envoyStart + `$response_code_details $connection_termination_details "$upstream_failure" ` + envoyEnd + istioEnd},
	{"istio", envoyStart + `"$mixer_status" "$upstream_failure" ` + envoyEnd + istioEnd},
	{"envoy", envoyStart + envoyEnd},
	{"squid", `$msec $duration $remote_addr $result/$status $bytes_sent $request_method $request_uri $remote_user $hierarchy/$peer $content_type`},
	{"uwsgi", uwsgiStart + `($server_protocol $status)`},
	{"uwsgi", uwsgiStart + `via $via ($server_protocol $status)`},
	{"uwsgi", `{address space usage: $vsz} {rss usage: $rss} ` + uwsgiStart + `($server_protocol $status)`},
	{"apache-ssl", `[$time_local] $remote_addr $ssl_protocol $ssl_cipher "$request" $body_bytes_sent`},
	{"gin", `[GIN] $time | $status |$latency| $remote_addr | $request_method $padding"$request_uri"`},
	{"rails", `Started $request_method "$request_uri" for $remote_addr at $time`},
	{"rails", `I, [$logged_at]  INFO -- : ${tags}Started $request_method "$request_uri" for $remote_addr at $time`},
	{"uvicorn", `INFO: $remote_addr:$remote_port - "$request" $status`},
}

// knownTemplates has a template for each row of knownFormats.
var knownTemplates = sync.OnceValue(func() []*Template {
	templates := make([]*Template, len(knownFormats))
	for i, known := range knownFormats {
		templates[i] = parseNginx(known.format, kindWord)
	}
	return templates
})
