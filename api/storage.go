package api

// StorageReport is all that a store holds.
type StorageReport struct {
	Bytes     int64         `json:"bytes" doc:"The sum of the parts."`
	DiskBytes *int64        `json:"disk_bytes" doc:"The embedded store's files, which are compressed and include its log. Null on Redis."`
	Parts     []StoragePart `json:"parts" doc:"Largest first."`
}

// StoragePart is what one resource holds, or something that resources share.
type StoragePart struct {
	Kind  string `json:"kind" doc:"A kind of resource, such as stream or list; or dictionary, keyspace, deleted or bookkeeping."`
	Name  string `json:"name,omitempty"`
	Keys  int64  `json:"keys"`
	Bytes int64  `json:"bytes" doc:"Keys and values before compression, and on Redis an estimate of what it adds to each key."`
}
