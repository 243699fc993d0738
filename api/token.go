package api

// The rights that a token can have. None includes another.
const (
	CanRead    = "read"
	CanWrite   = "write"
	CanAdmin   = "admin"
	CanMetrics = "metrics"
)

// TokenSettings limit a token to some rights on some resources.
type TokenSettings struct {
	Can []string `json:"can" doc:"read, write, admin or metrics. None includes another. On a list, write only adds ids."`
	On  []string `json:"on,omitzero" doc:"Such as streams/site or lists/optouts; streams/* is every stream, and * everything. The right metrics needs none."`
}

// Token is a secret for one job.
type Token struct {
	Name string `json:"name"`
	TokenSettings
	Secret string `json:"secret,omitempty" doc:"Only in the reply to the PUT that made it."`
}

// TokenList is the tokens, by name.
type TokenList struct {
	Tokens []Token `json:"tokens"`
}
