package framefilter

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

var labelWords = map[string]int{
	"1": 1, "true": 1, "yes": 1, "informative": 1,
	"0": 0, "false": 0, "no": 0, "non-informative": 0, "noninformative": 0, "uninformative": 0, "not informative": 0,
	"": -1, "na": -1, "nan": -1,
}

// Labels returns a label for each frame of a result, as [Evaluate] wants them, from a table such as Options.Output is.
//
// The column "frame" has a file's name, with or without its folder and extension, or a frame's number from 0.
// The column "label", or else "informative", has 1 or 0, true or false, or yes or no. A table of two columns may call them
// anything. Frames with no row, or with an empty label, get -1. A row that matches no frame is an error,
// unless the video was damaged.
func Labels(r *Result, t *table.Table) ([]int, error) {
	if r == nil || t == nil {
		return nil, errors.New("framefilter: want a Result and a table of labels, have nil")
	}
	frames, words, err := labelColumns(t)
	if err != nil {
		return nil, err
	}
	find, labels := r.finder(), slices.Repeat([]int{-1}, len(r.Scores))
	for row, frame := range frames {
		i := find(strings.TrimSpace(frame))
		label, known := labelWords[normal(words[row])]
		switch {
		case !known:
			return nil, fmt.Errorf("framefilter: frame %.80q has the label %.40q; want 1 or 0", frame, words[row])
		case label < 0, i < 0 && r.damaged:
		case i < 0:
			return nil, fmt.Errorf("framefilter: there is a label for frame %.80q, which is not exactly one of the %d frames", frame, len(labels))
		case labels[i] == 1-label:
			return nil, fmt.Errorf("framefilter: frame %.80q is labelled both 0 and 1", frame)
		default:
			labels[i] = label
		}
	}
	return labels, nil
}

// CheckLabels returns, before the work, the error that [Labels] or [Evaluate] would give for a clip's result.
// If the clip does not state its length, only the table's columns and words are checked.
func CheckLabels(clip *video.Clip, t *table.Table) error {
	source, err := movie.ClipOf(clip)
	if err != nil {
		return err
	}
	r := &Result{Scores: make([]float64, clip.Len), Informative: make([]bool, clip.Len), damaged: clip.Len == 0}
	for i := 0; source.Named && i < min(clip.Len, len(source.Files)); i++ {
		r.Names = append(r.Names, filepath.Base(source.Files[i]))
	}
	labels, err := Labels(r, t)
	if err == nil && clip.Len > 0 {
		_, err = Evaluate(r, labels)
	}
	return err
}

// normal returns a word in lower case, and a number such as 1.0 or 1e+00 in its plainest form.
func normal(word string) string {
	word = strings.ToLower(strings.TrimSpace(word))
	if x, err := strconv.ParseFloat(word, 64); err == nil && word != "nan" {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return word
}

func labelColumns(t *table.Table) (frames, words []string, err error) {
	names := t.Names()
	column := func(choices ...string) string {
		if i := slices.IndexFunc(choices, t.Has); i >= 0 {
			return choices[i]
		}
		return ""
	}
	frame, label := column("frame", "file", "filename", "name", "image"), column("label", "informative")
	if len(names) == 2 && (frame == "" || label == "") {
		if frame, label = names[0], names[1]; normal(frame) == "label" || normal(frame) == "informative" || normal(label) == "frame" {
			frame, label = label, frame
		}
	} else if frame == "" || label == "" {
		return nil, nil, fmt.Errorf("framefilter: the labels need the columns frame and informative; they have %.200q", strings.Join(names, ", "))
	}
	if frames, err = t.Strings(frame); err == nil {
		words, err = t.Strings(label)
	}
	// With no header, a first row that holds a file's name is taken for one.
	if _, isLabel := labelWords[normal(label)]; isLabel && normal(label) != "informative" {
		frames, words = append([]string{frame}, frames...), append([]string{label}, words...)
	}
	return frames, words, err
}

// finder returns a function that gives the index of the frame with a name or number, or -1.
func (r *Result) finder() func(frame string) int {
	byName := map[string]int{}
	for i, name := range r.Names {
		stem := strings.TrimSuffix(name, path.Ext(name))
		if _, shared := byName[stem]; shared {
			i = -1
		}
		byName[stem] = i
	}
	// Where files are named by numbers, a number is a name and not a position.
	byNumber := map[int]int{}
	for stem, i := range byName {
		if number, err := strconv.Atoi(stem); err == nil { // a spreadsheet drops leading zeros
			if _, shared := byNumber[number]; shared {
				i = -1
			}
			byNumber[number] = i
		}
	}
	for i, name := range r.Names {
		byName[name] = i
	}
	return func(frame string) int {
		if i, ok := byName[frame[strings.LastIndexAny(frame, `/\`)+1:]]; ok {
			return i
		}
		number, err := strconv.Atoi(normal(frame))
		if i, ok := byNumber[number]; ok && err == nil {
			return i
		} else if i, ok := slices.BinarySearch(r.Numbers, number); r.damaged && err == nil {
			return map[bool]int{true: i, false: -1}[ok]
		} else if err != nil || len(byNumber) > 0 || number < 0 || number >= len(r.Scores) {
			return -1
		}
		return number
	}
}
