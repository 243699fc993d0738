package api

// TopicOffset is how far a stream has counted one partition of a Kafka topic.
type TopicOffset struct {
	TopicID   string `json:"topic_id" doc:"Kafka's id of the topic, which changes when it is made anew. Empty where the brokers have none."`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset" doc:"The first that has not been counted."`
	Rejected  int64  `json:"rejected" doc:"The messages before it that could not be counted."`
	// LeaderEpoch tells whether the brokers have since lost the records before Offset, and written others in their place.
	LeaderEpoch *int32 `json:"leader_epoch,omitempty" doc:"That of the last record that was read, where it is known."`
}

// TopicOffsets is the partitions that a stream has read, of the topics that have had one name.
type TopicOffsets struct {
	Offsets []TopicOffset `json:"offsets"`
}

// TopicStep moves a partition's offset. It fails with 409 unless the offset is at From.
type TopicStep struct {
	From int64       `json:"from"` // -1 if there is none yet
	To   TopicOffset `json:"to"`
}

// Message is the value of a Kafka record: one JSON object, an array, or JSON Lines.
type Message struct {
	JSON []byte
	Time int64 // in Unix seconds, for events that have none; 0 is now
}

// MessagesReply says what became of some messages.
type MessagesReply struct {
	Accepted int64 `json:"accepted" doc:"Events."`
	NoID     int64 `json:"no_id" doc:"Those of them that have none of the stream's ids."`
	// Errors has each message that cannot be counted, with its position from 1 as the line.
	Errors []EventError `json:"errors" doc:"Each message that cannot be counted. If there is one, nothing was stored."`
}
