package weblog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// ownNames holds a log's own name for each thing that the web fields are made from, or "" if it lacks that.
type ownNames struct {
	ip, forwarded, user, date, time, request, method, target, query, status, bytes, referer, agent, host string

	ipIsForwarded bool // the log has no peer, so the forwarded header stands in for it
}

// findOwnNames is the table of what servers call each thing, best first. Letter case, dashes and
// underscores do not matter. The prefix is the path of the JSON object that holds the fields, if any.
func findOwnNames(fields []string, prefix string) ownNames {
	bySqueezed := map[string]string{}
	for _, field := range slices.Backward(fields) {
		bySqueezed[record.Squeeze(field)] = field
	}
	find := func(aliases string) string {
		for alias := range strings.FieldsSeq(aliases) {
			if slices.Contains(fields, prefix+alias) {
				return prefix + alias
			}
			if field := bySqueezed[record.Squeeze(prefix+alias)]; field != "" {
				return field
			}
		}
		return ""
	}
	own := ownNames{
		ip: find(`c-ip request.client_ip request.remote_ip request.remote_addr ClientHost ClientAddr
			remote_addr remote_address client_ip remote_ip client_addr ip client
			httpRequest.remoteIp httpRequest.clientIp downstream_remote_address id.orig_h properties.clientIP
			req.remoteAddress client.ip source.ip client.address source.address
			remote_host realip_remote_addr proxy_protocol_addr`),
		forwarded: find(`x-forwarded-for cs(X-Forwarded-For) request.headers.X-Forwarded-For.0 request_X-Forwarded-For
			forwarded http_x_forwarded_for forwarded_for xff fwd proxy_add_x_forwarded_for
			request.headers.x-forwarded-for req.headers.x-forwarded-for RequestHeaders.x-forwarded-for
			http_cf_connecting_ip http_true_client_ip http_x_real_ip x_real_ip http_forwarded`),
		user: find(`user cs-username ClientUsername remote_user user_id`),
		date: find(`date date-local`),
		time: find(`StartUTC time time-local ts time_iso8601 @timestamp timestamp msec datetime date
			EdgeStartTimestamp EdgeEndTimestamp start_time started_at timestamp(ms)`),
		request: find(`request request_line req`),
		method: find(`cs-method request.method request_method method http_method verb
			httpRequest.requestMethod httpRequest.httpMethod ClientRequestMethod properties.httpMethod req.method http.request.method`),
		target: find(`cs-uri-stem cs-uri request.uri request_path request_uri path uri url
			httpRequest.requestUrl httpRequest.uri ClientRequestURI ClientRequestPath x-envoy-origin-path
			properties.requestUri req.url url.original url.path uri_path document_uri`),
		query: find(`cs-uri-query query query_string args uri_query url.query httpRequest.args properties.requestQuery`),
		status: find(`sc-status c-status DownstreamStatus status status_code response_status response
			httpRequest.status EdgeResponseStatus response_code response.status properties.httpStatus
			properties.httpStatusCode res.statusCode http.response.status_code http_status`),
		bytes: find(`sc-bytes DownstreamContentSize bytes body_bytes_sent bytes_sent size length
			httpRequest.responseSize EdgeResponseBytes response.size response_body_len properties.sentBytes
			http.response.body.bytes bytes_out`),
		referer: find(`cs(Referer) request.headers.Referer.0 request_Referer referer referrer http_referer http_referrer
			httpRequest.referer ClientRequestReferer request.headers.referer req.headers.referer http.request.referrer`),
		agent: find(`cs(User-Agent) request.headers.User-Agent.0 request_User-Agent agent http_user_agent user_agent ua
			httpRequest.userAgent ClientRequestUserAgent request.headers.user-agent req.headers.user-agent
			properties.userAgent user_agent.original`),
		host: find(`x-host-header cs-host cs(Host) request.host request_host host http_host server_name vhost
			ClientRequestHost authority :authority request.headers.host req.headers.host properties.host url.domain`),
	}
	if own.date == own.time {
		own.date = ""
	}
	// Caddy and Traefik log a header only when a request has it, so the sample may not.
	if strings.HasPrefix(own.ip, prefix+"request.") {
		headers := prefix + "request.headers."
		own.referer, own.agent, own.forwarded = headers+"Referer.0", headers+"User-Agent.0", headers+"X-Forwarded-For.0"
	} else if own.time == prefix+"StartUTC" {
		headers := prefix + "request_"
		own.referer, own.agent, own.forwarded = headers+"Referer", headers+"User-Agent", headers+"X-Forwarded-For"
	}
	if own.ip == "" {
		own.ip, own.forwarded, own.ipIsForwarded = own.forwarded, "", true
	}
	return own
}

// isComplete tells a server's log from events that merely have an address and a path.
func (own ownNames) isComplete() bool {
	onlyServersSay := strings.HasPrefix(own.ip, "remote_") || strings.HasPrefix(own.ip, "request.") ||
		strings.HasPrefix(own.ip, "httpRequest.") || own.ip == "c-ip" || strings.HasPrefix(own.target, "ClientRequest")
	return own.ip != "" && cmp.Or(own.target, own.request) != "" && (own.status != "" || onlyServersSay)
}

// payloadPrefixes are where log shippers put a server's JSON inside their own.
var payloadPrefixes = []string{"", "jsonPayload.", "log.", "log_processed.", "message.", "_source."}

// findJSONNames also looks for the fields one level down.
func findJSONNames(fields []string) (own ownNames, ok bool) {
	for _, prefix := range payloadPrefixes {
		if !slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(field, prefix) }) {
			continue
		}
		if own = findOwnNames(fields, prefix); own.isComplete() {
			own.time = cmp.Or(own.time, findOwnNames(fields, "").time)
			return own, true
		}
	}
	return own, false
}
