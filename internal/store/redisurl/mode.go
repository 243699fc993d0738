package redisurl

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
)

// isInCluster asks a server whether it is part of a Cluster. Users and hosted services are often denied INFO,
// so it then asks HELLO, which any user may send, and last CLUSTER SLOTS, which only a Cluster answers.
func isInCluster(ctx context.Context, c *redis.Client) (bool, error) {
	info, err := c.Info(ctx, "cluster").Result()
	if !isRefusal(err) {
		return strings.Contains(info, "cluster_enabled:1"), err
	}
	fields, err := c.Do(ctx, "hello", 2).Slice()
	for i := 0; i+1 < len(fields); i += 2 {
		if fields[i] == "mode" {
			return fields[i+1] == "cluster", nil
		}
	}
	if err == nil || isRefusal(err) {
		err = c.Do(ctx, "cluster", "slots").Err()
	}
	if !isRefusal(err) {
		return err == nil, err
	}
	// Either it is no Cluster, or it refuses everything, as it does when the database cannot be selected.
	err = c.Ping(ctx).Err()
	if redis.IsPermissionError(err) {
		return false, nil
	}
	return false, err
}

// isRefusal reports whether a server has let us in, but will not run a command.
func isRefusal(err error) bool {
	_, isReply := errors.AsType[redis.Error](err)
	return isReply && !redis.IsAuthError(err)
}
