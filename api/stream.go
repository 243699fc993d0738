package api

// The modes of a stream.
const (
	ModeApprox = "approx"
	ModeExact  = "exact"
)

// StreamSettings says what a stream counts. What is left empty takes its default.
type StreamSettings struct {
	ID         []string            `json:"id,omitzero" doc:"The fields that identify somebody. A comma composes one id of several. Default: id."`
	By         []string            `json:"by,omitzero" doc:"The dimensions, and with a comma their combinations."`
	Time       string              `json:"time,omitempty" doc:"The field with an event's time. Default: time."`
	TZ         string              `json:"tz,omitempty" doc:"The zone of periods, and of times that carry none. Default: UTC."`
	Mode       string              `json:"mode,omitempty" enum:"approx,exact" doc:"Default: approx."`
	ExactBelow *int                `json:"exact_below,omitempty" doc:"An approx cell is exact up to this many ids. Default: 1500."`
	Keep       Keep                `json:"keep,omitzero"`
	MaxValues  *int                `json:"max_values,omitempty" doc:"The most values of a dimension in a day. Default: 100000."`
	Normalize  map[string][]string `json:"normalize,omitzero" doc:"The rules for each id."`
	Link       *Link               `json:"link" required:"false"`
	Web        *Web                `json:"web,omitempty" doc:"Opens the stream to the pages of some websites. Default: closed."`
	Feed       []string            `json:"feed,omitzero" doc:"Patterns of Redis keys, such as uv:{page}:{date}. An id that is added to such a key is also an event. Left out, it stays as it is."`
	Serializer string              `json:"serializer,omitempty" enum:"jdk,jdk-long,jdk-int,json,json-php,php,php-int" doc:"How a Redis client wraps the ids. An approx stream hashes ids wrapped so, to agree with the client's HyperLogLogs."`
}

// Keep is how long after its end a period is kept: "forever", or such as "36h", "7d" or "4w".
type Keep struct {
	Hour  string `json:"hour,omitempty" doc:"Default: 7d."`
	Day   string `json:"day,omitempty" doc:"Default: forever."`
	Month string `json:"month,omitempty" doc:"Default: forever."`
}

// Link names the two ids from which the id "person" is made.
type Link struct {
	Anonymous string `json:"anonymous"`
	Known     string `json:"known"`
}

// Stream is a stream's name and the settings in force.
type Stream struct {
	Name string `json:"name"`
	StreamSettings
}

// StreamDetails is a stream with what it stores.
type StreamDetails struct {
	Stream
	// First and Last are the first and last day with data, or month where the days have expired.
	First   *string   `json:"first"`
	Last    *string   `json:"last"`
	Storage []Storage `json:"storage"`
}

// Storage is what one grain of one dimension holds. By is empty for the total.
type Storage struct {
	Grain string  `json:"grain"`
	By    string  `json:"by"`
	First *string `json:"first"`
	Last  *string `json:"last"`
	Cells int64   `json:"cells"`
	Bytes int64   `json:"bytes" doc:"Keys and values, before compression."`
}

// StreamList is the streams, by name.
type StreamList struct {
	Streams []Stream `json:"streams"`
}
