package deck

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"
)

func TestKnownGeohashAndDistance(t *testing.T) {
	from, _ := cellOf(point{57.64911, 10.40744}, finest).bounds()
	hash, letters := binary.BigEndian.Uint64([]byte("\x00"+from)), ""
	for shift := 2*finest - 5; shift >= 0; shift -= 5 {
		letters += string("0123456789bcdefghjkmnpqrstuvwxyz"[hash>>shift&31])
	}
	if letters != "u4pruydqqv" {
		t.Error(letters)
	}
	if km := (point{0, 179.5}).kmTo(point{0, -179.5}); math.Abs(km-111.195) > 0.001 {
		t.Error("a degree of the equator:", km)
	}
}

// A cell that was ruled out by its distance would hide its profiles.
func TestNoPointOfACellIsNearerThanItsBound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anywhere := func() point {
		edge := func(most float64) float64 {
			return []float64{most, -most, 0, most - random.Float64(), (2*random.Float64() - 1) * most}[min(random.IntN(8), 4)]
		}
		return point{edge(90), edge(180)}
	}
	for range 200_000 {
		p, q, level := anywhere(), anywhere(), random.IntN(finest+1)
		bound, km := cellOf(q, level).nearestKM(p), p.kmTo(q)
		if diagonal := 45_000 / math.Exp2(float64(level)); bound > km || bound < km-diagonal-0.001 {
			t.Fatalf("from %v to %v is %v, and to its cell of level %d %v", p, q, km, level, bound)
		}
	}
}
