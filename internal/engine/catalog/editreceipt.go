package catalog

import (
	"cmp"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// ReceiptGroup has the receipts that [Change] keeps.
const ReceiptGroup = receiptGroup

// ReceiptID returns the [Target.ID] in a receipt's name.
func ReceiptID(name string) string {
	f := store.Fields{Rest: []byte(name)}
	f.Bytes(4)
	return string(f.Text())
}

// EditReceipt returns a receipt's value with its reply, as JSON, changed.
func EditReceipt(key store.Key, value []byte, edit func(reply []byte) []byte) ([]byte, error) {
	payload, err := store.Payload(key, value, store.TagReply)
	f := store.Fields{Rest: payload}
	head := f.Bytes(8 + hashBytes)
	return store.AppendFrame(nil, store.TagReply, slices.Concat(head, edit(f.Rest))), cmp.Or(err, f.Err(key))
}
