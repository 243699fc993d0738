package api

// KeyspaceUsage is what one database of the Redis protocol's keyspace holds.
type KeyspaceUsage struct {
	Database int   `json:"database"`
	Keys     int64 `json:"keys"`
	Expiring int64 `json:"expiring" doc:"The keys that have a time to live."`
	Bytes    int64 `json:"bytes" doc:"An estimate of keys and values, before compression."`
}
