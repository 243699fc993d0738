package json

import "sync"

// FieldsFound is the fields that some record has had. It is safe for concurrent use.
type FieldsFound struct{ names sync.Map }

func (f *FieldsFound) Add(name string) { f.names.Store(name, true) }

func (f *FieldsFound) Has(name string) bool {
	_, ok := f.names.Load(name)
	return ok
}
