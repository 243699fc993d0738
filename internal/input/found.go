package input

import "sync"

// fieldsFound is the fields that some record has had. It is safe for concurrent use.
type fieldsFound struct{ names sync.Map }

func (f *fieldsFound) add(name string) { f.names.Store(name, true) }

func (f *fieldsFound) has(name string) bool {
	_, ok := f.names.Load(name)
	return ok
}
