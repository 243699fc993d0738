// Package redisurl turns a URL into a client of one Redis, a Sentinel group or a Cluster.
//
//	redis://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]...][/DB]
//	redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]...]/NAME[/DB]
//
// rediss in place of redis is TLS. No error quotes the URL, since a mistyped one may have its password anywhere.
package redisurl

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// URL says where a Redis is, and how to get in.
type URL struct {
	// Options may be changed before Connect.
	Options redis.UniversalOptions
	shown   string
}

// String has no user, password or parameter.
func (u *URL) String() string { return u.shown }

var (
	shape    = regexp.MustCompile(`^(rediss?)(\+sentinel)?://(?:([^/?#]*)@)?([^/?#@]*)(/[^?#@]*)?(?:\?([^#@]*))?$`)
	hostPort = regexp.MustCompile(`^(?:([\w.-]+)|\[([[:xdigit:]:.]+)\])(?::(\d+))?$`)

	errShape = errors.New("want a URL such as redis://:PASSWORD@localhost:6379, rediss://HOST for TLS, or redis+sentinel://HOST,HOST/NAME; " +
		"in a password, write / ? # @ % as %2F %3F %23 %40 %25")
)

// Parse reads a URL, and the certificates that it names.
func Parse(text string) (*URL, error) {
	parts := shape.FindStringSubmatch(text)
	if parts == nil {
		return nil, errShape
	}
	scheme, sentinel, login, hosts, path := parts[1], parts[2], parts[3], parts[4], parts[5]
	user, password, hasColon := strings.Cut(login, ":")
	if !hasColon { // as redis-cli takes it
		user, password = "", login
	}
	u := &URL{Options: defaults(), shown: scheme + sentinel + "://" + hosts + path}
	var userErr, passwordErr error
	u.Options.Username, userErr = url.PathUnescape(user)
	u.Options.Password, passwordErr = url.PathUnescape(password)
	// A plus stays a plus, as it does in the other password.
	query, queryErr := url.ParseQuery(strings.ReplaceAll(parts[6], "+", "%2B"))
	if cmp.Or(userErr, passwordErr, queryErr) != nil {
		return nil, errShape
	}
	if err := cmp.Or(u.setHosts(hosts, sentinel != ""), u.setPath(path, sentinel != ""), u.setParameters(query, scheme == "rediss")); err != nil {
		return nil, err
	}
	return u, nil
}

func (u *URL) setHosts(hosts string, isSentinel bool) error {
	usualPort := "6379"
	if isSentinel {
		usualPort = "26379"
	}
	for host := range strings.SplitSeq(hosts, ",") {
		parts := hostPort.FindStringSubmatch(host)
		if parts == nil {
			return errShape
		}
		port := cmp.Or(parts[3], usualPort)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return errors.New("a port is from 1 to 65535")
		}
		u.Options.Addrs = append(u.Options.Addrs, net.JoinHostPort(parts[1]+parts[2], port))
	}
	return nil
}

func (u *URL) setPath(path string, isSentinel bool) (err error) {
	path = strings.TrimRight(strings.TrimPrefix(path, "/"), "/")
	if isSentinel {
		var name string
		name, path, _ = strings.Cut(path, "/")
		if u.Options.MasterName, err = url.PathUnescape(name); err != nil || name == "" {
			return errors.New("name the primary that the Sentinels watch, as in redis+sentinel://HOST,HOST/NAME")
		}
	}
	if u.Options.DB, err = strconv.Atoi(cmp.Or(path, "0")); err != nil || u.Options.DB < 0 {
		return errors.New("the URL's path must end with a database's number, if it has one")
	}
	return nil
}

func (u *URL) setParameters(query url.Values, isTLS bool) (err error) {
	take := func(name string) string {
		defer query.Del(name)
		return query.Get(name)
	}
	if u.Options.MasterName != "" {
		u.Options.SentinelUsername, u.Options.SentinelPassword = take("sentinel_user"), take("sentinel_password")
	}
	if isTLS {
		u.Options.TLSConfig, err = loadTLS(take("ca"), take("cert"), take("key"))
		u.Options.Dialer = u.dialTLS
	}
	if len(query) > 0 {
		return errors.New("the parameters are ca, cert and key with rediss, and sentinel_user and sentinel_password with +sentinel")
	}
	return err
}
