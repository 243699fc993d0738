package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// ID is a JSON string or number as text, so that 42 and "42" are one id, and none passes through a float.
type ID []byte

// UnmarshalJSON implements [json.Unmarshaler].
func (id *ID) UnmarshalJSON(value []byte) error {
	switch first := value[0]; {
	case first == '"':
		var text string
		err := json.Unmarshal(value, &text)
		*id = ID(text)
		return err
	case first == '-' || '0' <= first && first <= '9':
		*id = bytes.Clone(value)
	case first != 'n':
		return fmt.Errorf("an id is a string or a number, not %.40s", value)
	}
	return nil
}

// Bytes returns the ids' texts. It is nil only for nil.
func Bytes(ids []ID) [][]byte {
	if ids == nil {
		return nil
	}
	texts := make([][]byte, len(ids))
	for i, id := range ids {
		texts[i] = append([]byte{}, id...)
	}
	return texts
}
