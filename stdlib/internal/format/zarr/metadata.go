package zarr

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// metadata is what either version says of an array or a group.
type metadata struct {
	Format     int             `json:"zarr_format"`
	Shape      []int           `json:"shape"`
	Fill       json.RawMessage `json:"fill_value"`
	Attributes json.RawMessage `json:"attributes"`

	Kind         string          `json:"node_type"`
	Type         json.RawMessage `json:"data_type"`
	Grid         extension       `json:"chunk_grid"`
	Keys         extension       `json:"chunk_key_encoding"`
	Codecs       []extension     `json:"codecs"`
	Transformers []extension     `json:"storage_transformers"`

	NumPyType  json.RawMessage `json:"dtype"`
	Chunks     []int           `json:"chunks"`
	Order      string          `json:"order"`
	Separator  string          `json:"dimension_separator"`
	Filters    []extension     `json:"filters"`
	Compressor *extension      `json:"compressor"`

	file string
}

// An extension is a codec, a grid or a way to name chunks, with the settings that matter for reading.
type extension struct {
	Name string
	settings
}

type settings struct {
	ChunkShape    []int       `json:"chunk_shape"`
	Separator     string      `json:"separator"`
	Order         []int       `json:"order"`
	Endian        string      `json:"endian"`
	Codecs        []extension `json:"codecs"`
	IndexCodecs   []extension `json:"index_codecs"`
	IndexLocation string      `json:"index_location"`
	ElementSize   int         `json:"elementsize"`
	Type          string      `json:"dtype"`
	AsType        string      `json:"astype"`
	Location      string      `json:"location"`
}

// UnmarshalJSON takes a name, a name with a configuration, or version 2's id among its settings.
func (e *extension) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &e.Name) == nil {
		return nil
	} else if bytes.Count(text, []byte("{")) > 64 {
		return errors.New("it has too many codecs")
	}
	var all struct {
		Name, ID      string
		Configuration *settings
		settings
	}
	err := json.Unmarshal(text, &all)
	e.Name, e.settings = cmp.Or(all.Name, all.ID), *cmp.Or(all.Configuration, &all.settings)
	return err
}

// notFinite finds the words that Python's JSON has for such numbers, among the strings in which they are only words.
var notFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// readJSON leaves into as it is if there is no such file.
func (s *store) readJSON(key string, into any) error {
	const longest = 16 << 20
	r, closer, err := s.open(key)
	if r == nil || err != nil {
		return err
	}
	defer closer.Close()
	if r.Size() > longest {
		return fmt.Errorf("its file %.200q is longer than %s", key, input.Size(longest))
	}
	text, err := input.ReadN(r, r.Size())
	if err != nil {
		return err
	}
	if text = input.Text(text); !json.Valid(text) {
		text = notFinite.ReplaceAllFunc(text, func(word []byte) []byte {
			if word[0] == '"' {
				return word
			}
			return fmt.Appendf(nil, "%q", word)
		})
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("its file %.200q is damaged (%.200s)", key, err.Error())
	}
	return nil
}

// readMetadata returns that of a folder, or nil if it is neither an array nor a group.
func (s *store) readMetadata(folder string) (*metadata, error) {
	m := &metadata{file: s.describes(folder)}
	if m.file == "" {
		return nil, nil
	} else if err := s.readJSON(path.Join(folder, m.file), m); err != nil {
		return nil, err
	}
	switch m.file {
	case array2:
		m.Kind, m.Type = "array", m.NumPyType
	case group2:
		m.Kind = "group"
	}
	if m.Format != 2 && m.Format != 3 || m.Kind != "group" && (m.Kind != "array" || m.Shape == nil) || len(m.Shape) > dense.MostAxes {
		return nil, fmt.Errorf("its file %.200q describes no group, and no array of up to %d axes, of Zarr 2 or 3", path.Join(folder, m.file), dense.MostAxes)
	} else if m.Format == 2 {
		return m, s.readJSON(path.Join(folder, attributes2), &m.Attributes)
	}
	return m, nil
}
