package dicom

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Scan returns the series among the files, by rising series number. Files that are not DICOM images are skipped,
// but a damaged image is an error, since a volume without it would be wrong.
func Scan(paths []string) ([]*Series, error) {
	found := make([]finding, len(paths))
	parallel.For(len(paths), 8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			found[i] = examine(paths[i])
		}
	})
	var frames []*frame
	names, classes, seen, copies := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]int{}
	for i, file := range found {
		o := file.object
		if file.err != nil {
			return nil, input.Failure(paths[i], file.err)
		} else if o == nil || !o.hasPixels {
			continue
		}
		names[pattern(o.path)], names[likeness(o.path)], classes[o.text(storageClass)] = true, true, true
		// Some writers give every slice the same UID, so a copy is a file that has the same place and number too.
		first := file.frames[0]
		identity := fmt.Sprint(first.uid, o.text(instanceUID), first.grid, first.cosines, first.position, first.moment, len(file.frames))
		if o.text(instanceUID) != "" && seen[identity] {
			copies[first.uid]++
			continue
		}
		seen[identity], frames = true, append(frames, file.frames...)
	}
	if frames == nil {
		return nil, nil
	}
	for i, file := range found {
		_, ext := input.Ext(paths[i])
		switch o := file.object; {
		case o != nil && !o.hasPixels && o.text(storageClass) != "" && classes[o.text(storageClass)]:
			return nil, input.Failure(paths[i], fmt.Errorf("%w before its pixels", input.ErrCutOff))
		case o != nil:
		case file.damage != nil && (ext == ".dcm" || ext == ".ima" || names[likeness(paths[i])]), names[pattern(paths[i])]:
			cause := cmp.Or(file.damage, errors.New("it is not a DICOM file"))
			return nil, input.Failure(paths[i], fmt.Errorf("%w, and it is named like the slices; restore it, or move it out of the folder", cause))
		}
	}
	list := gather(frames)
	for _, s := range list {
		s.copies = copies[s.uid]
	}
	return list, nil
}

// A finding is what one file of a folder turned out to be.
type finding struct {
	object *object
	frames []*frame
	err    error
	damage error // why a file that is not DICOM may have been
}

func examine(path string) (f finding) {
	head, codec, err := input.Head(path, preamble+4)
	switch {
	case err != nil:
		f.damage = errors.New("it is unreadable")
	case codec != input.Plain && HasMark(head):
		f.damage = errors.New("it is gzipped")
	case len(bytes.Trim(head[:min(len(head), preamble)], "\x00")) == 0 && !HasMark(head):
		f.damage = errors.New("it is empty or blank")
	case codec == input.Plain && Matches(head):
		if f.object, f.err = parse(path, 0); f.err != nil && !HasMark(head) && (f.object == nil || f.object.text(seriesUID) == "") {
			return finding{} // a stray file that only began like a bare data set
		} else if f.err == nil && f.object.hasPixels {
			f.frames, f.err = f.object.frames()
		}
	}
	return f
}

var numbering = regexp.MustCompile(`\d[\d.]*`)

// pattern returns a path without the numbers in its last part.
func pattern(path string) string {
	dir, name := filepath.Split(strings.TrimSuffix(path, ".gz"))
	return dir + numbering.ReplaceAllString(strings.ToLower(name), "\x00")
}

// likeness is a looser pattern, for names that are hashes: the folder, the length of the name, and its extension.
func likeness(path string) string {
	return fmt.Sprint(filepath.Dir(path), "\x00", len(path), filepath.Ext(path))
}
