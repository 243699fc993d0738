package scan

// The largest window fits a core's first cache beside its masks, and its offsets fit 16 bits.
const (
	minWindowBytes = 512
	MaxWindowBytes = 16 << 10
)

// A Window chooses how much text to mark at once. What lies after an unusual record
// was marked in vain, so the window starts small again there, and doubles while all goes well.
// The zero value is ready.
type Window struct{ bytes int }

// Next returns the next window, at the start of data.
func (w *Window) Next(data []byte) []byte {
	w.bytes = min(max(2*w.bytes, minWindowBytes), MaxWindowBytes)
	return data[:min(w.bytes, len(data))]
}

// CanGrow reports whether the next window of data would be larger than the last.
func (w *Window) CanGrow(data []byte) bool { return w.bytes < min(len(data), MaxWindowBytes) }

// Shrink makes the next window the smallest.
func (w *Window) Shrink() { w.bytes = 0 }
