package cache

import "testing"

func TestItStaysWithinItsBytes(t *testing.T) {
	c := New[int, int](10 * (overheadBytes + 100))
	for n := range 1000 {
		c.Set(n%50, n, 100)
		if c.Get(n%50) != n || len(c.entries) != min(n+1, 10) {
			t.Fatalf("after %d: %v", n, c.entries)
		}
	}
	if c.Drop(49); c.Get(49) != 0 || c.room != overheadBytes+100 {
		t.Errorf("%d bytes of room beside %v", c.room, c.entries)
	}
}
