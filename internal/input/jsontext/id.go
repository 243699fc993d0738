package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// ID is a JSON string or number as text, so that 42 and "42" are one id, and none passes through a float.
type ID []byte

// UnmarshalJSON implements [json.Unmarshaler].
func (id *ID) UnmarshalJSON(value []byte) error {
	switch first := value[0]; {
	case first == '"':
		if !utf8.Valid(value) || hasLoneSurrogate(value) {
			return fmt.Errorf("an id must be Unicode text, with no half of a surrogate pair, not %+.40q", value[1:len(value)-1])
		}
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

// IDs is a JSON array of [ID]. It stays nil only for null.
type IDs [][]byte

// maxIDs is as many as any call takes. It keeps a body of tiny ids from taking many times its size.
const maxIDs = 100_000

// UnmarshalJSON implements [json.Unmarshaler].
func (ids *IDs) UnmarshalJSON(value []byte) error {
	if value[0] == 'n' {
		return nil
	}
	*ids = IDs{}
	return EachElement(value, func(element []byte) error {
		if len(*ids) == maxIDs {
			return fmt.Errorf("an array has more than %d ids", maxIDs)
		}
		id := ID{}
		err := id.UnmarshalJSON(element)
		*ids = append(*ids, id)
		return err
	})
}

// EachElement visits the text of each element of a valid JSON value, which must be an array. It is valid only during the visit.
func EachElement(array []byte, visit func(element []byte) error) error {
	decoder := json.NewDecoder(bytes.NewReader(array))
	if first, err := decoder.Token(); err != nil || first != json.Delim('[') {
		return fmt.Errorf("want an array, not %.40s", array)
	}
	for element := (json.RawMessage{}); decoder.More(); {
		if err := decoder.Decode(&element); err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
	}
	return nil
}
