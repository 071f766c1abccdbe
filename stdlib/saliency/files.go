package saliency

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/stdlib/internal/folder"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// WriteMasks writes a PNG file for each frame of a clip into a folder, which it makes if need be: 255 on the object and 0
// elsewhere. The mask of "a/b.jpg" is "b.png", and those of a video are "00000.png" and so on. Memory stays flat.
//
// The masks of an earlier call are removed when the first new one is ready. Other files stay, and one that would be
// replaced or taken for a mask is an error before the work. So is the folder that holds the frames. Each file appears
// whole or not at all. After an error, the masks of the frames before it stay.
func WriteMasks(ctx context.Context, dir string, clip *video.Clip, o Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	source, err := movie.ClipOf(clip)
	if err != nil {
		return nil, err
	} else if err := o.check(); err != nil {
		return nil, err
	} else if dir == "" {
		return nil, errors.New("saliency: the folder for the masks has no name")
	}
	var names []string
	if source.Named {
		names = maskNames(source.Files)
	}
	if len(source.Files) > 0 && (ledger.Same(dir, source.Files[0]) || len(names) > 1 && ledger.Same(dir, filepath.Dir(source.Files[0]))) {
		return nil, fmt.Errorf("saliency: %s is the input; the masks want a folder of their own", dir)
	}
	planned := map[string]bool{}
	for _, name := range names {
		planned[strings.ToLower(name)] = true
	}
	named := func(name string) bool { return planned[strings.ToLower(name)] || numberedMask.MatchString(name) }
	out, err := folder.Open(dir, folder.Kind{Name: "masks", Named: named, Made: isMask}, ledger.Of(source.Files...))
	if err != nil {
		return nil, fmt.Errorf("saliency: %w", err)
	}
	return collect(ctx, clip, o, func(r *Result, f *Frame) error {
		name := fmt.Sprintf("%05d.png", f.Number)
		if names != nil {
			name = names[f.Index]
		}
		path, err := out.Write(name, func(path string) error { return writeMask(path, f.Mask) })
		r.Files = append(r.Files, path)
		return err
	})
}

var numberedMask = regexp.MustCompile(`(?i)^\d{5,7}\.png$`)

// maskNames returns the name of each picture's mask.
func maskNames(pictures []string) (names []string) {
	taken := map[string]bool{}
	for _, path := range pictures {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		// Frames may differ only in their extension or letter case, which some file systems ignore.
		for taken[strings.ToLower(name)] {
			name += cmp.Or(strings.ToLower(filepath.Ext(path)), "_")
		}
		taken[strings.ToLower(name)] = true
		names = append(names, name+".png")
	}
	return names
}

func writeMask(path string, mask *gpu.Array) error {
	var s raw.Scope
	defer s.Free()
	pixels, release := dense.FromDevice(s.Keep(s.Keep(mask.Mul(255)).As(gpu.Uint8)))
	defer release()
	return atomicfile.Write(path, func(w io.Writer) error { return picture.WritePNG(w, pixels) })
}

// isMask reports whether a file has the very bytes that writeMask gives for its pixels.
func isMask(path string) bool {
	if filepath.Ext(path) != ".png" {
		return false
	}
	content, _ := os.ReadFile(path) // what cannot be read is no mask
	if c, err := png.DecodeConfig(bytes.NewReader(content)); err != nil || c.ColorModel != color.GrayModel || c.Width*c.Height > movie.MostPixels {
		return false
	}
	decoded, _ := png.Decode(bytes.NewReader(content))
	grey, ok := decoded.(*image.Gray)
	if !ok || slices.ContainsFunc(grey.Pix, func(b byte) bool { return b != 0 && b != 255 }) {
		return false
	}
	var again bytes.Buffer
	err := picture.WritePNG(&again, &dense.Array{Header: dense.Header{Type: gpu.Uint8, Shape: []int{grey.Rect.Dy(), grey.Rect.Dx()}}, Data: grey.Pix})
	return err == nil && bytes.Equal(again.Bytes(), content)
}
