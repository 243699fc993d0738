package api

// DeckSettings names the seen filter that a deck's cards pass through.
type DeckSettings struct {
	Seen string `json:"seen"`
}

// Deck is profiles that are dealt to each other as cards.
type Deck struct {
	Name string `json:"name"`
	DeckSettings
}

// DeckList is the decks, by name.
type DeckList struct {
	Decks []Deck `json:"decks"`
}

// Profile is somebody's position and tags.
type Profile struct {
	ID   string   `json:"id"`
	Lat  float64  `json:"lat" doc:"From -90 to 90."`
	Lon  float64  `json:"lon" doc:"From -180 to 180."`
	Tags []string `json:"tags" required:"false" doc:"Up to 64, of up to 100 bytes each."`
}

// NextQuery asks for a subject's next cards. The subject must have a profile.
type NextQuery struct {
	Subject string   `json:"subject"`
	Limit   *int     `json:"limit,omitempty" doc:"From 1 to 1000. Default: 20."`
	MaxKM   *float64 `json:"max_km,omitempty" doc:"Default: 50."`
}

// Card is a profile as another may see it.
type Card struct {
	ID         string  `json:"id"`
	SharedTags int     `json:"shared_tags"`
	KM         float64 `json:"km" doc:"To the nearest tenth."`
}

// NextReply is a subject's next cards. Fewer than were asked for means that nobody else is in range.
type NextReply struct {
	Cards []Card `json:"cards"`
}
