package video_test

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/stdlib/video"
)

func ExampleOpenPictures() {
	folder, _ := os.MkdirTemp("", "pictures")
	paths := []string{filepath.Join(folder, "b.png"), filepath.Join(folder, "a.png")}
	for _, path := range paths {
		file, _ := os.Create(path)
		_ = png.Encode(file, image.NewGray(image.Rect(0, 0, 4, 3)))
		file.Close()
	}
	clip, _ := video.OpenPictures(paths)
	err := video.Each(context.Background(), clip, func(f video.Frame) error {
		fmt.Println(f.Index, f.Name, f.Data.Shape())
		return nil
	})
	fmt.Println(err, os.RemoveAll(folder))
	// Output:
	// 0 b.png [3 4 3]
	// 1 a.png [3 4 3]
	// <nil> <nil>
}
