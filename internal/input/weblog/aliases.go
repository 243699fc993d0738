package weblog

// webAliases lists, best first, what servers call each thing that the web fields are made from.
var webAliases = map[string][]string{
	"ip": {
		"c-ip", "request.client_ip", "request.remote_ip", "request.remote_addr", "ClientHost", "ClientAddr",
		"remote_addr", "remote_address", "client_ip", "remote_ip", "client_addr", "clientip", "ip", "client",
	},
	"user":    {"user", "cs-username", "ClientUsername", "remote_user", "user_id"},
	"date":    {"date", "date-local"},
	"time":    {"StartUTC", "time", "time-local", "ts", "time_iso8601", "@timestamp", "timestamp", "msec", "datetime", "date"},
	"request": {"request", "request_line"},
	"method":  {"cs-method", "request.method", "request_method", "method", "http_method", "verb"},
	"target":  {"cs-uri-stem", "cs-uri", "request.uri", "request_path", "request_uri", "path", "uri", "url"},
	"query":   {"cs-uri-query", "query", "query_string", "args"},
	"status":  {"sc-status", "c-status", "DownstreamStatus", "status", "status_code", "response_status", "response"},
	"bytes":   {"sc-bytes", "DownstreamContentSize", "bytes", "body_bytes_sent", "bytes_sent", "size", "length"},
	"referer": {"cs(Referer)", "request.headers.Referer.0", "request_Referer", "referer", "referrer", "http_referer", "http_referrer"},
	"agent":   {"cs(User-Agent)", "request.headers.User-Agent.0", "request_User-Agent", "agent", "http_user_agent", "user_agent"},
	"host":    {"x-host-header", "cs-host", "cs(Host)", "request.host", "request_host", "host", "http_host", "server_name", "vhost"},
	"forwarded": {
		"x-forwarded-for", "cs(X-Forwarded-For)", "request.headers.X-Forwarded-For.0", "request_X-Forwarded-For",
		"forwarded", "http_x_forwarded_for", "forwarded_for", "xff",
	},
}
