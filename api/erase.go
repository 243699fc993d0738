package api

// EraseQuery names the ids of people who are to be forgotten.
type EraseQuery struct {
	IDs    []string `json:"ids" doc:"From 1 to 10000. Each resource spells them by its own id rules."`
	DryRun bool     `json:"dry_run,omitempty" doc:"Only say what would be erased and kept."`
}

// EraseReply says where the ids were, and what may still hold them.
type EraseReply struct {
	Erased []Erased `json:"erased"`
	Kept   []Kept   `json:"kept"`
}

// Erased is a resource, and how many ids it lost.
type Erased struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	IDs  int    `json:"ids"`
}

// Kept is something that erasing leaves as it is.
type Kept struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Why  string `json:"why"`
}
