package redisurl

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

func defaults() redis.UniversalOptions {
	return redis.UniversalOptions{
		Protocol: 2, DisableIdentity: true, ContextTimeoutEnabled: true,
		DialTimeout: 3 * time.Second, DialerRetries: 1, ReadTimeout: 10 * time.Second,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}

// The library would write to standard error what it also returns.
var silence = sync.OnceFunc(logging.Disable)

// Connect returns a client that has had an answer. It is a *redis.ClusterClient
// if the Redis says that it is part of a Cluster, and otherwise a *redis.Client.
func (u *URL) Connect(ctx context.Context) (redis.UniversalClient, error) {
	silence()
	c, err := u.connect(ctx)
	if err != nil {
		// Only the text is kept: a broken pipe to Redis must not pass for a closed standard output.
		return nil, fmt.Errorf("connect to %s: %s", u, Explain(err).Error())
	}
	return c, nil
}

func (u *URL) connect(ctx context.Context) (redis.UniversalClient, error) {
	if u.Options.MasterName != "" {
		c := redis.NewFailoverClient(u.Options.Failover())
		if err := c.Ping(ctx).Err(); err != nil {
			_ = c.Close() // it has only read
			return nil, fmt.Errorf("through the Sentinels: %w", err)
		}
		return c, nil
	}
	var first error
	for _, address := range u.Options.Addrs {
		options := u.Options.Simple()
		options.Addr = address
		c := redis.NewClient(options)
		isCluster, err := isInCluster(ctx, c)
		if err == nil && !isCluster && len(u.Options.Addrs) == 1 {
			return c, nil
		}
		_ = c.Close() // it has only read
		switch {
		case isCluster && u.Options.DB != 0:
			return nil, errors.New("a Cluster is used with database 0 only")
		case isCluster:
			options := u.Options.Cluster()
			options.DisableRoutingPolicies = true // they need COMMAND, which a user may not be allowed
			return redis.NewClusterClient(options), nil
		case err == nil:
			return nil, fmt.Errorf("%s is not part of a Cluster, so name it alone; for Sentinels, use redis+sentinel://", address)
		case first == nil:
			first = err
		}
	}
	return nil, first
}

// Explain says what to do about a refused login. It returns other errors as they are.
func Explain(err error) error {
	if redis.IsAuthError(err) {
		return fmt.Errorf("the user or password is wrong or missing; give them as in redis://USER:PASSWORD@HOST (%w)", err)
	}
	return err
}

// EachPrimary visits every primary that a client from Connect has. In a Cluster the visits run side by side.
func EachPrimary(ctx context.Context, c redis.UniversalClient, visit func(ctx context.Context, primary *redis.Client) error) error {
	if cluster, ok := c.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, c.(*redis.Client))
}
