package api

// Web opens a stream to the pages of some websites, with no token.
type Web struct {
	Origins []string `json:"origins" doc:"The sites whose pages may report views, such as https://blog.example. With none, the stream is closed again."`
	Counter bool     `json:"counter" required:"false" doc:"Whether anyone may read the totals of the site and of each page."`
}

// Hit is one view of a page.
type Hit struct {
	Visitor string `json:"visitor" doc:"It becomes the stream's first id."`
	Page    string `json:"page" required:"false"`
	Referer string `json:"referer" required:"false"`
}

// CounterQuery names a page, if its totals are wanted too.
type CounterQuery struct {
	Page string `query:"page" doc:"The page, as its hits name it."`
}

// Counter is the totals of a website over all that its stream keeps.
type Counter struct {
	Page *CounterTotal `json:"page,omitempty" doc:"Left out unless a page is asked for, and the stream has the dimension page."`
	Site CounterTotal  `json:"site"`
}

// CounterTotal is views and visitors.
type CounterTotal struct {
	Events  int64 `json:"events"`
	Uniques int64 `json:"uniques"`
	Exact   bool  `json:"exact"`
}
