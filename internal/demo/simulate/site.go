package simulate

import (
	"math"
	"math/rand/v2"
	"time"
)

// The shape of the traffic. These are chosen to look plausible, and not taken from any real site.
const (
	anotherPageShare    = 0.55 // of views, so a visit has 2.2
	longestPauseSeconds = 45   // between the views of a visit
	returningShare      = 0.5  // of visits
	regularEvery        = 8    // one person in so many is a regular
	regularShare        = 0.7  // of returning visits
	longestAwayDays     = 120
	accountShare        = 0.25 // of people who are not regulars; all regulars have one
	loggedInShare       = 0.75 // of their visits, from the start
	loginShare          = 0.5  // of their other views
	otherDeviceShare    = 0.3  // of their visits
	phoneShare          = 0.55 // of people's main devices
	tabletShare         = 0.06

	// maxVisits bounds the memory at any rate. Past it, pauses get shorter.
	maxVisits = 10_000
	// firstPerson leaves room for those who came before the first event.
	firstPerson = 10_000_000
)

// Site is the people of a web site. They are numbered as they first come, and all
// that is fixed about one follows from the number, so none has to be remembered.
type Site struct {
	seed         uint64
	eventsPerDay float64
	zone         *time.Location
	random       *rand.Rand
	content      content

	newest uint32
	visits []visit // under way, in the order of their latest views
}

// NewSite returns a site that has about so many events on an ordinary day, and keeps the hours of a zone.
func NewSite(seed uint64, eventsPerDay int, zone *time.Location) *Site {
	return &Site{
		seed: mix(seed), eventsPerDay: float64(eventsPerDay), zone: zone,
		random: rand.New(rand.NewPCG(seed, 0)), content: newContent(), newest: firstPerson,
	}
}

// visit is somebody on the site, with their latest view.
type visit struct {
	Event
	account uint32 // 0 if they have none
	due     int64  // when they turn to the next page
}

// next returns the event at a moment: the next view of the longest-waiting visit if it is due, or else the first of a new one.
// launchShare of new visits are drawn by a launch.
func (s *Site) next(now int64, launchShare float64) Event {
	var v visit
	if len(s.visits) > 0 && s.visits[0].due <= now || len(s.visits) == maxVisits {
		v, s.visits = s.visits[0], s.visits[1:]
		v.Page = s.content.pages.at(s.random.Float64())
		if s.chance(loginShare) {
			v.User = v.account
		}
	} else if s.chance(launchShare) {
		v = s.arrive(s.newcomer())
		v.Page, v.Source = launchPage, "social"
	} else if s.chance(returningShare) {
		v = s.arrive(s.returning())
	} else {
		v = s.arrive(s.newcomer())
	}
	v.Time = now
	if s.chance(anotherPageShare) {
		v.due = now + 1 + s.random.Int64N(longestPauseSeconds)
		s.visits = append(s.visits, v)
	}
	return v.Event
}

func (s *Site) chance(share float64) bool { return s.random.Float64() < share }

func (s *Site) newcomer() uint32 {
	s.newest++
	return s.newest
}

// returning picks somebody who came lately more often than somebody who came long ago.
func (s *Site) returning() uint32 {
	newPerDay := s.eventsPerDay * (1 - anotherPageShare) * (1 - returningShare)
	awayDays := math.Pow(longestAwayDays+1, s.random.Float64()) - 1
	person := s.newest - uint32(min(awayDays*newPerDay, math.MaxUint32))
	if s.chance(regularShare) {
		person -= person % regularEvery
	}
	return person
}

// The fixed facts about a person, or a day.
const (
	mainDeviceFact = iota
	otherDeviceFact
	accountFact
	platformFact
	countryFact
	dayFact
)

func (s *Site) fact(kind uint64, of uint32) uint64 { return mix(s.seed + kind<<32 + uint64(of)) }

func (s *Site) fraction(kind uint64, of uint32) float64 {
	return float64(s.fact(kind, of)>>11) / (1 << 53)
}

// mix is the finalizer of SplitMix64. It is one to one, so no two devices get the same id.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (s *Site) arrive(person uint32) visit {
	v := visit{Event: Event{
		Device: s.fact(mainDeviceFact, person), Platform: "desktop", Country: s.content.countries.at(s.fraction(countryFact, person)),
		Page: s.content.pages.at(s.random.Float64()), Source: s.content.sources.at(s.random.Float64()),
	}}
	other := "phone"
	if platform := s.fraction(platformFact, person); platform < phoneShare {
		v.Platform, other = "phone", "desktop"
	} else if platform < phoneShare+tabletShare {
		v.Platform = "tablet"
	}
	if person%regularEvery != 0 && s.fraction(accountFact, person) >= accountShare {
		return v
	}
	v.account = person
	if s.chance(loggedInShare) {
		v.User = v.account
	}
	if s.chance(otherDeviceShare) {
		v.Device, v.Platform = s.fact(otherDeviceFact, person), other
	}
	return v
}
