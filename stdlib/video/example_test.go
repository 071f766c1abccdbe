package video_test

import (
	"context"
	"fmt"
	"os"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleOpen() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	for _, n := range []int{10, 9} {
		if err := volume.Write(fmt.Sprintf("%s/frame%d.png", dir, n), volume.New(gpu.Full(gpu.Uint8, float64(n), 4, 6))); err != nil {
			panic(err)
		}
	}
	clip, err := video.Open(dir)
	if err != nil {
		panic(err)
	}
	fmt.Println(clip)
	err = video.Each(context.Background(), clip, func(f video.Frame) error {
		fmt.Println(f.Index, f.Name, f.Data.Shape(), f.Data.Mean().Item())
		return nil
	})
	fmt.Println(err)
	// Output:
	// clip of 6x4, 2 frames
	// 0 frame9.png [4 6 3] 9
	// 1 frame10.png [4 6 3] 10
	// <nil>
}

func ExampleNew() {
	fmt.Println(video.New(gpu.Zeros(gpu.Uint8, 50, 48, 64), 12.5))
	// Output: clip of 64x48, 50 frames, 12.5 a second
}

// Writing needs ffmpeg.
func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	if err := video.Write(context.Background(), dir+"/dark.mp4", video.New(gpu.Zeros(gpu.Uint8, 50, 48, 64), 25)); err != nil {
		fmt.Println(err)
	}
}

// Writing needs ffmpeg.
func ExampleCreate() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	w, err := video.Create(context.Background(), dir+"/dawn.mp4", 25)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer w.Close()
	for grey := 0.0; grey < 250; grey += 10 {
		if err := w.Append(gpu.Full(gpu.Uint8, grey, 48, 64)); err != nil {
			panic(err)
		}
	}
	if err := w.Commit(); err != nil {
		panic(err)
	}
}
