package bench

import (
	"context"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/saliency"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

const saliencyHeight, saliencyWidth = 512, 640

// resizedClip returns the pictures of a folder at one size, on the CPU.
func resizedClip(ctx context.Context, folder string, height, width int) (*gpu.Array, error) {
	clip, err := video.Open(folder)
	if err != nil {
		return nil, err
	}
	var frames []*gpu.Array
	err = video.Each(ctx, clip, func(f video.Frame) error {
		frames = append(frames, ndimage.Resize(f.Data.To(gpu.CPU()), ndimage.Linear, height, width, 3).Round().As(gpu.Uint8))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return gpu.Stack(0, frames...), nil
}

// saliencyWorkload times both presets in ms a frame of 640x512, from frames in host memory to masks there. It runs on
// the phantom, and on the DAVIS clip horsejump-high if GOPHERSCOPE_DATA names a folder that has it.
func saliencyWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	timed := func(name string, frames, truth *gpu.Array, leastIoU float64) error {
		clip := video.New(frames, 0)
		perFrame := reporter(func(name string, ms float64) { report(name, ms/float64(clip.Len)) })
		for _, preset := range []saliency.Preset{saliency.Paper, saliency.Robust} {
			err := perFrame.time(d, preset.String()+name, 3, func() (*gpu.Array, error) {
				r, err := saliency.Segment(ctx, clip, saliency.Options{Preset: preset})
				if err != nil {
					return nil, err
				}
				return r.Masks, nil
			}, func(masks *gpu.Array) error {
				return within("1 - IoU", 1-ndimage.IoU(masks, truth.To(gpu.CPU())), 1-leastIoU)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	frames, truth := phantom.Mover(phantom.MoverOptions{Height: saliencyHeight, Width: saliencyWidth, Frames: 20, Pan: 2})
	if err := timed("", frames, truth, 0.95); err != nil {
		return err
	}
	folder, found := publicData("video", "horsejump-high")
	if !found {
		return nil
	}
	frames, err := resizedClip(ctx, filepath.Join(folder, "frames"), saliencyHeight, saliencyWidth)
	if err != nil {
		return err
	}
	if truth, err = resizedClip(ctx, filepath.Join(folder, "masks"), saliencyHeight, saliencyWidth); err != nil {
		return err
	}
	return timed(" horsejump-high", frames, truth.Index(3, 0).Greater(127), 0.4)
}
