package httpapi

import (
	"hash/maphash"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
)

// rateLimiter counts the requests of each address in the current minute. Addresses are hashed into a fixed table, so
// none is kept, and the memory is bounded however many there are. The few that share a slot share a limit for that
// minute only. The zero value is ready.
type rateLimiter struct {
	mu     sync.Mutex
	minute int64
	seed   maphash.Seed
	counts []int32
}

const rateSlots = 1 << 18

// allows counts a request, and reports whether its address is within the limit.
func (l *rateLimiter) allows(address netip.Addr, limit int, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if minute := now.Unix() / 60; minute != l.minute || l.counts == nil {
		l.minute, l.seed, l.counts = minute, maphash.MakeSeed(), make([]int32, rateSlots)
	}
	count := &l.counts[maphash.Comparable(l.seed, address.As16())%rateSlots]
	*count++
	return int(*count) <= limit
}

// addressOf returns where a request comes from. Behind a proxy that is the last entry of X-Forwarded-For, since the
// proxy wrote that one and the caller may have written the others. An IPv6 customer has a whole /64.
func addressOf(r *http.Request, trustProxy bool) netip.Addr {
	text := r.RemoteAddr
	if forwarded := r.Header.Values("X-Forwarded-For"); trustProxy && len(forwarded) > 0 {
		last := forwarded[len(forwarded)-1]
		text = strings.TrimSpace(last[strings.LastIndexByte(last, ',')+1:])
	}
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text) // all that cannot be read share one limit
	}
	if address.Unmap().Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}
