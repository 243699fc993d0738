package deck

import (
	"encoding/binary"
	"math"
)

// earthKM is the mean radius.
const earthKM = 6371.0088

type point struct{ lat, lon float64 }

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }

// kmTo is the distance along a great circle, by the haversine.
func (p point) kmTo(q point) float64 {
	north, east := math.Sin(radians(q.lat-p.lat)/2), math.Sin(radians(q.lon-p.lon)/2)
	h := north*north + math.Cos(radians(p.lat))*math.Cos(radians(q.lat))*east*east
	return 2 * earthKM * math.Asin(math.Sqrt(min(max(h, 0), 1)))
}

// cell is a geohash of 2×level bits: column x and row y of a grid with 2^level of each.
type cell struct {
	level int
	x, y  uint32
}

// finest cells are about half a metre wide.
const finest = 26

func cellOf(p point, level int) cell {
	side := float64(uint32(1) << finest)
	x, y := min((p.lon+180)/360*side, side-1), min((p.lat+90)/180*side, side-1)
	return cell{level, uint32(x) >> (finest - level), uint32(y) >> (finest - level)}
}

func (c cell) parent() cell { return cell{c.level - 1, c.x / 2, c.y / 2} }

func (c cell) children() [4]cell {
	x, y, level := 2*c.x, 2*c.y, c.level+1
	return [4]cell{{level, x, y}, {level, x, y + 1}, {level, x + 1, y}, {level, x + 1, y + 1}}
}

const hashBytes = 7

// bounds returns the cell's first geohash, and the first after it. They sort as bytes.
func (c cell) bounds() (from, to string) {
	var hash uint64
	for bit := c.level - 1; bit >= 0; bit-- {
		hash = hash<<2 | uint64(c.x>>bit&1<<1|c.y>>bit&1)
	}
	name := func(hash uint64) string {
		return string(binary.BigEndian.AppendUint64(nil, hash<<(2*(finest-c.level)))[8-hashBytes:])
	}
	return name(hash), name(hash + 1)
}

// nearestKM is no more than the distance from p to any point of the cell.
func (c cell) nearestKM(p point) float64 {
	width, height := 360/float64(uint32(1)<<c.level), 180/float64(uint32(1)<<c.level)
	south := float64(c.y)*height - 90
	within := func(lat float64) float64 { return min(max(lat, south), south+height) }
	// The cell's nearest meridian is this far round from p's, either way and so also across the date line.
	apart := max(math.Abs(math.Remainder(p.lon-((float64(c.x)+0.5)*width-180), 360))-width/2, 0)
	from := point{p.lat, 0}
	// A whole meridian is nearest at this latitude, which lies beyond a pole if it is over 90° round.
	foot := math.Atan2(math.Sin(radians(p.lat)), math.Cos(radians(p.lat))*math.Cos(radians(apart))) * 180 / math.Pi
	km := from.kmTo(point{within(foot), apart})
	if apart > 90 {
		km = min(from.kmTo(point{south, apart}), from.kmTo(point{south + height, apart}))
	}
	const roundingKM = 1e-4
	return max(km-roundingKM, 0)
}
