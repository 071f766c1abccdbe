package ipynb

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The types of output. All but Update are stored in a notebook.
const (
	Stream  = "stream"
	Display = "display_data"
	Update  = "update_display_data"
	Result  = "execute_result"
	Error   = "error"
)

// An Output is one thing that a cell shows. Its Type says which fields count.
type Output struct {
	Type string

	Name string // Stream: "stdout" or "stderr". Error: its kind
	Text string // Stream: what was written. Error: one line

	// Display, Update and Result. Data is as stored: text and base64 as strings, JSON as a json.RawMessage.
	Data     map[string]any
	Metadata json.RawMessage
	ID       string // the display's, for updates; not stored
	Count    int    // Result: the cell's execution count

	Traceback []string // Error: the lines to show, with colour codes
}

// NewDisplay returns a Display of data in its stored form. The forms that cannot be stored are left out,
// and named in the error; the output is usable even then.
func NewDisplay(data, metadata map[string]any) (Output, error) {
	o := Output{Type: Display, Data: map[string]any{}}
	var errs []error
	for mime, v := range data {
		if stored, err := store(mime, v); err != nil {
			errs = append(errs, fmt.Errorf("cannot show %s: %w", mime, err))
		} else {
			o.Data[mime] = stored
		}
	}
	if _, ok := o.Data["text/plain"]; !ok {
		o.Data["text/plain"] = "[" + strings.Join(slices.Sorted(maps.Keys(data)), ", ") + "]"
	}
	if len(metadata) > 0 {
		var err error
		if o.Metadata, err = json.Marshal(metadata); err != nil {
			errs = append(errs, fmt.Errorf("cannot store the metadata: %w", err))
		}
	}
	return o, errors.Join(errs...)
}

func store(mime string, v any) (any, error) {
	text, isString := v.(string)
	content, isBytes := v.([]byte)
	if isString {
		content = []byte(text)
	}
	switch {
	case strings.HasPrefix(mime, "application/") && (mime == "application/json" || strings.HasSuffix(mime, "+json")):
		if json.Valid(content) {
			return json.RawMessage(slices.Clone(content)), nil
		}
		encoded, err := json.Marshal(v)
		return json.RawMessage(encoded), err
	case !isString && !isBytes:
		return fmt.Sprint(v), nil
	case strings.HasPrefix(mime, "text/"), strings.HasSuffix(mime, "xml"), strings.HasSuffix(mime, "javascript"):
		return string(content), nil
	}
	if isString {
		if _, err := base64.StdEncoding.DecodeString(text); err == nil {
			return text, nil
		}
	}
	return base64.StdEncoding.EncodeToString(content), nil
}

// Form returns one form of the output as a string: text, base64 or JSON.
func (o Output) Form(mime string) (form string, ok bool) {
	switch v := o.Data[mime].(type) {
	case string:
		return v, true
	case json.RawMessage:
		return string(v), true
	default:
		return "", false
	}
}

// Size returns roughly how many bytes the output takes.
func (o Output) Size() int {
	size := len(o.Text)
	for mime := range o.Data {
		form, _ := o.Form(mime)
		size += len(form)
	}
	return size
}

// Fields returns the fields that the output has both in a notebook and in a message.
func (o Output) Fields() map[string]any {
	switch o.Type {
	case Stream:
		return map[string]any{"name": o.Name, "text": o.Text}
	case Error:
		return map[string]any{"ename": o.Name, "evalue": o.Text, "traceback": o.Traceback}
	}
	fields := map[string]any{"data": o.Data, "metadata": map[string]any{}}
	if o.Metadata != nil {
		fields["metadata"] = o.Metadata
	}
	if o.Type == Result {
		fields["execution_count"] = o.Count
	}
	return fields
}

// Decode reads a JSON form of the output into v, and reports whether there is one that fits.
func (o Output) Decode(mime string, v any) bool {
	form, ok := o.Data[mime].(json.RawMessage)
	return ok && json.Unmarshal(form, v) == nil
}
