package simulate

import "slices"

// ranking is values whose shares fall with their place, by Zipf's law.
type ranking struct {
	values []string
	upTo   []float64 // the running sum of their weights
}

func newRanking(values ...string) ranking {
	r, sum := ranking{values: values}, 0.0
	for place := range values {
		sum += 1 / float64(place+1)
		r.upTo = append(r.upTo, sum)
	}
	return r
}

// at returns the value for a fraction in [0, 1).
func (r *ranking) at(fraction float64) string {
	i, _ := slices.BinarySearch(r.upTo, fraction*r.upTo[len(r.upTo)-1])
	return r.values[i]
}

// content is what the dimensions' values are chosen from.
type content struct{ pages, sources, countries ranking }

const launchPage = "/blog/launch"

func newContent() content {
	return content{
		pages: newRanking("/", "/pricing", "/docs", "/docs/quick-start", "/features", "/blog", "/download", "/docs/api",
			"/changelog", "/signup", "/blog/how-we-count", "/customers", "/docs/install", "/about", launchPage, "/docs/faq",
			"/zh/文档/快速开始", "/blog/what-a-year-of-support-tickets-taught-us-about-writing-error-messages",
			"/contact", "/status", "/docs/limits", "/careers", "/security", "/terms", "/privacy"),
		sources:   newRanking("search", "direct", "social", "newsletter", "referral", "ads"),
		countries: newRanking("US", "CN", "DE", "IN", "GB", "BR", "JP", "FR", "CA", "NL", "AU", "KR"),
	}
}
