package video

import (
	"context"
	"errors"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
)

// OpenPictures returns the clip whose frames are the given picture files, in that order. It decodes only the first.
func OpenPictures(paths []string) (*Clip, error) {
	if len(paths) == 0 {
		return nil, errors.New("video: OpenPictures was given no files")
	}
	paths = slices.Clone(paths)
	first, err := format.OpenClip(paths[0], format.Options{})
	if err != nil {
		return nil, err
	}
	play := func(ctx context.Context, visit func(movie.Frame) error) error {
		for _, path := range paths {
			c, err := format.OpenClip(path, format.Options{})
			if err != nil {
				return err
			} else if c.Count != 1 {
				return errors.New("video: " + path + " is not one picture")
			}
			if err := c.Play(ctx, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return &Clip{Height: first.Height, Width: first.Width, Len: len(paths), play: play}, nil
}
