package ipynb

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func rewritten(t *testing.T, text string) string {
	t.Helper()
	n, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := n.Write(&out); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(out.String()), "")
}

func TestUnknownFieldsAndNumbersAreKeptInAnyEncoding(t *testing.T) {
	const text = `{"cells":[{"attachments":{"a.png":{"image/png":"AA=="}},"cell_type":"markdown","future":[1],"id":"a",` +
		`"metadata":{"x":1.0},"source":["<µ>"]}],"extra":null,"metadata":{"big":12345678901234567890},"nbformat":4,"nbformat_minor":7}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text + "\r\n", wide} {
		if got := rewritten(t, saved); got != text {
			t.Errorf("got %s", got)
		}
	}
}

func TestIDsAreSuppliedOnlyWhereTheFormatHasThem(t *testing.T) {
	got := rewritten(t, `{"cells":[{"cell_type":"code"},{"cell_type":"raw","id":"cell-1"},{"cell_type":"raw","id":"cell-1"}]}`)
	if strings.Count(got, `"cell-1"`) != 1 || strings.Count(got, `"id"`) != 3 || !strings.Contains(got, `"nbformat_minor":5`) {
		t.Errorf("got %s", got)
	}
	if got := rewritten(t, `{"nbformat":4,"nbformat_minor":2,"cells":[{"cell_type":"code"}]}`); strings.Contains(got, `"id"`) {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsNotANotebook(t *testing.T) {
	for text, want := range map[string]string{
		``:                               "empty",
		`{"cells": [`:                    "cut off",
		`package main`:                   "not a notebook",
		`[]`:                             "not an object",
		`null`:                           "no list of cells",
		`{"cells": []} {}`:               "text follows",
		`{"nbformat":3,"worksheets":[]}`: "format 3",
		`{"cells": [7]}`:                 "cell 1 has no type",
		`{"cells": [{"cell_type":"code","source":[1]}]}`: "not text",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAddJoinsTextAndAppliesUpdatesAcrossCells(t *testing.T) {
	first, second := new(Cell), new(Cell)
	n := Notebook{Cells: []*Cell{first, second}}
	n.Add(first, Output{Type: Stream, Name: "stdout", Text: "a"})
	n.Add(first, Output{Type: Stream, Name: "stdout", Text: "b"})
	n.Add(first, Output{Type: Display, ID: "x", Data: map[string]any{"text/plain": "old"}})
	n.Add(second, Output{Type: Update, ID: "x", Data: map[string]any{"text/plain": "new"}})
	if o := first.Outputs; len(o) != 2 || o[0].Text != "ab" || o[1].Data["text/plain"] != "new" || len(second.Outputs) != 0 {
		t.Errorf("got %v and %v", o, second.Outputs)
	}
}

func TestNewDisplayStoresEachFormAsJupyterExpects(t *testing.T) {
	o, err := NewDisplay(map[string]any{
		"image/png": []byte{0xff}, "image/gif": "/w==", "image/svg+xml": []byte("<svg/>"), "text/plain": 7,
		"application/json": []int{1}, "application/geo+json": []byte(`{"a":1}`), "application/bad+json": math.NaN(),
	}, nil)
	want := map[string]any{
		"image/png": "/w==", "image/gif": "/w==", "image/svg+xml": "<svg/>", "text/plain": "7",
		"application/json": json.RawMessage("[1]"), "application/geo+json": json.RawMessage(`{"a":1}`),
	}
	if !reflect.DeepEqual(o.Data, want) || err == nil || !strings.Contains(err.Error(), "bad+json") {
		t.Errorf("got %q, %v", o.Data, err)
	}
}
