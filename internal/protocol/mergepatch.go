package protocol

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MergePatch applies a JSON merge patch (RFC 7396) to a value, which may be absent. Both must be valid.
// Names keep their order and numbers their digits. Rules use it, so its results are part of the stored format.
func MergePatch(target, patch Raw) Raw {
	if patch.Kind() != '{' {
		return patch
	}
	names, values := membersOf(target)
	changed, changes := membersOf(patch)
	for _, name := range changed {
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = MergePatch(values[name], changes[name])
		if changes[name].Kind() == 'n' {
			delete(values, name)
		}
	}
	merged := Raw{'{'}
	for _, name := range names {
		if values[name] == nil {
			continue
		}
		if len(merged) > 1 {
			merged = append(merged, ',')
		}
		merged = append(append(append(merged, Marshal(name)...), ':'), values[name]...)
	}
	return append(merged, '}')
}

// membersOf finds none in anything but an object. Of two with one name, the last wins.
func membersOf(object Raw) (names []string, values map[string]Raw) {
	values = map[string]Raw{}
	d := jsontext.NewDecoder(bytes.NewReader(object), lenient)
	for _, _ = d.ReadToken(); object.Kind() == '{' && d.PeekKind() == '"'; {
		token, _ := d.ReadToken()
		name := token.String()
		if values[name] == nil {
			names = append(names, name)
		}
		value, _ := d.ReadValue()
		values[name] = value.Clone()
	}
	return names, values
}
