package format

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
)

// OpenClip opens a video, a folder of pictures, one picture, or an array whose first axis is time.
func OpenClip(path string, options Options) (clip *movie.Clip, err error) {
	k, _, err := detect(path)
	switch {
	case options.Shape != nil || options.Variable != "" || options.Series != "":
		clip, err = openStack(path, options)
	case err != nil:
	case k == kindY4M:
		clip, err = movie.OpenY4M(path)
	case k == kindVideo || k == kindUnknown:
		clip, err = movie.Open(path)
	case k == kindFolder:
		clip, err = openPictures(path)
	default:
		clip, err = openStack(path, options)
	}
	return clip, input.Failure(path, err)
}

// openStack opens an array as frames: one if it is a picture, else one for each index of its first axis.
func openStack(path string, options Options) (*movie.Clip, error) {
	f, err := open(path, options)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rank := len(f.Shape)
	single := rank < 3 || rank == 3 && f.Shape[2] <= 4
	clip := &movie.Clip{Format: f.Format, Count: 1, Files: append([]string{path}, f.Sources...), Named: single}
	if !single {
		clip.Count = f.Shape[0]
	}
	picture := func(f *dense.File, i int) (a *dense.Array, err error) {
		if single {
			return f.All()
		} else if a, err = f.Slab(i, i+1); err == nil {
			a.Shape = a.Shape[1:]
		}
		return a, err
	}
	bits := &depth{count: clip.Count}
	clip.Play = func(ctx context.Context, visit func(movie.Frame) error) error {
		f, err := Open(path, options)
		if err != nil {
			return err
		}
		defer f.Close()
		return movie.PlayEach(ctx, clip.Count, func(i int) (movie.Frame, error) {
			frame, err := bits.frame(i, func(i int) (*dense.Array, error) { return picture(f, i) })
			if single {
				frame.Name = filepath.Base(path)
			}
			return frame, input.Failure(path, err)
		}, visit)
	}
	first, err := picture(f, 0)
	if err != nil {
		return nil, err
	}
	return clip, setSize(clip, first)
}

func setSize(clip *movie.Clip, first *dense.Array) error {
	frame, err := movie.FromArray(first)
	clip.Height, clip.Width = frame.Height, frame.Width
	return err
}

// openPictures opens the pictures of a folder, which may differ in size.
func openPictures(dir string) (*movie.Clip, error) {
	files, err := input.Files(dir)
	if err != nil {
		return nil, err
	}
	var pictures []string
	for _, s := range findSlices(files) {
		if s.kind == kindPicture || s.kind == kindTIFF {
			pictures = append(pictures, s.path)
		}
	}
	if pictures == nil {
		return nil, errors.New("it is a folder with no PNG, JPEG, TIFF or BMP pictures in it")
	}
	return OpenPictures(pictures)
}

// OpenPictures opens one or more files of one picture each.
func OpenPictures(paths []string) (*movie.Clip, error) {
	for _, path := range paths {
		ledger.Read(path) // its content is read later
	}
	picture := func(i int) (*dense.Array, error) {
		f, err := open(paths[i], Options{})
		if err != nil {
			return nil, err
		}
		defer f.Close()
		if len(f.Shape) > 3 || len(f.Shape) == 3 && f.Shape[2] > 4 {
			return nil, fmt.Errorf("it is not one picture, but has the shape %v", f.Shape)
		}
		return f.All()
	}
	bits := &depth{count: len(paths)}
	frame := func(i int) (movie.Frame, error) {
		frame, err := bits.frame(i, picture)
		frame.Name = filepath.Base(paths[i])
		return frame, input.Failure(paths[i], err)
	}
	clip := &movie.Clip{
		Format: "folder of pictures", Count: len(paths), Files: paths, Named: true,
		Play: func(ctx context.Context, visit func(movie.Frame) error) error {
			return movie.PlayAtOnce(ctx, len(paths), frame, visit)
		},
	}
	first, err := picture(0)
	if err == nil {
		err = setSize(clip, first)
	}
	return clip, input.Failure(paths[0], err)
}

// CreateVideo starts to write the MP4 file at path.
func CreateVideo(ctx context.Context, path string, rate float64) (*movie.Encoder, error) {
	if extension(path) != ".mp4" {
		return nil, dense.WriteFailure(path, errors.New("the name of a video must end in .mp4"))
	}
	return movie.Create(ctx, path, rate)
}

// WriteClip replaces the MP4 file at path with a clip.
func WriteClip(ctx context.Context, path string, clip *movie.Clip) error {
	e, err := CreateVideo(ctx, path, clip.Rate)
	if err != nil {
		return err
	}
	defer e.Close()
	if err := clip.Play(ctx, e.Append); err != nil {
		return err
	}
	return e.Commit()
}

// clipToArray writes a clip as frames by height by width by 3. It plays it twice, since a file's own count may be wrong.
func clipToArray(ctx context.Context, path string, clip *movie.Clip) (warnings []string, err error) {
	header := dense.Header{}
	err = clip.Play(ctx, func(f movie.Frame) error {
		if header.Shape == nil {
			header = f.Array().Header
			header.Shape, header.Direction = append([]int{0}, header.Shape...), append([][3]float64{{0, 0, 1}}, header.Direction...)
		} else if f.Height != header.Shape[1] || f.Width != header.Shape[2] {
			return dense.WriteFailure(path, fmt.Errorf("frame %d has another size than the first", header.Shape[0]))
		}
		header.Shape[0]++
		return nil
	})
	if err != nil {
		return nil, err
	}
	w, warnings, err := Create(path, header)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	err = clip.Play(ctx, func(f movie.Frame) error {
		_, err := w.Write(f.RGB)
		return err
	})
	if err != nil {
		return nil, err
	}
	return append(clip.Warnings.List(), warnings...), w.Commit()
}
