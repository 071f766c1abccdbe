package movie

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/ffmpeg"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// IsPipe reports whether path is a pipe, or "-", which stands for standard input.
func IsPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && (info.Mode()&fs.ModeNamedPipe != 0 || path == "/dev/stdin" && !info.Mode().IsRegular())
}

// OpenPipe returns the clip that will come through a pipe. It reads nothing until it is played, which it can be once.
func OpenPipe(path string) *Clip {
	var played atomic.Bool
	warnings := new(Warnings)
	return &Clip{Format: "pipe", Warnings: warnings, Play: func(ctx context.Context, visit func(Frame) error) error {
		if played.Swap(true) {
			return input.Failure(path, errors.New("it is a pipe, which plays only once"))
		}
		file := os.Stdin
		if path != "-" && path != "/dev/stdin" {
			var err error
			if file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
				return input.Failure(path, err)
			}
			defer file.Close()
		}
		widenPipe(file)
		return playPipe(ctx, path, file, warnings, visit)
	}}
}

func playPipe(ctx context.Context, path string, file *os.File, warnings *Warnings, visit func(Frame) error) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	r := bufio.NewReader(patientReader{reading, file})
	head, err := r.Peek(len("YUV4MPEG2"))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(head) == 0 && errors.Is(err, io.EOF):
		return input.Failure(path, errors.New("nothing came through the pipe"))
	case err != nil:
		return input.Failure(path, err)
	case MatchesY4M(head):
		return playY4M(ctx, path, r, visit)
	}
	p, err := ffmpeg.Command(ctx, "ffprobe", nil, "-of", "json", "-show_library_versions")
	if err != nil {
		return input.Failure(path, err)
	}
	var found probe
	text, _ := p.Output()
	_ = json.Unmarshal(text, &found) // a version that cannot be told counts as a new one
	// ffmpeg may open nothing but the pipe. Left to itself it would study seconds of video before the first frame,
	// and then keep a frame in each of its threads.
	d := decoder{
		path: path, timing: found.timing(), luma: bt601, inOrder: true, warnings: warnings,
		filter: ",scale=out_color_matrix=bt601,format=" + strings.Join(halfWidth, "|") + "|yuv444p",
		input: []string{
			"-protocol_whitelist", "pipe", "-max_pixels", strconv.Itoa(2 * MostPixels),
			"-analyzeduration", "1", "-fpsprobesize", "0", "-i", "pipe:0",
		},
	}
	return d.play(ctx, nil, r, func(f Frame) error {
		err := visit(f)
		if err != nil {
			stop() // or ffmpeg's end would wait for the pipe's next byte
		}
		return err
	})
}

// A patientReader waits for a pipe's writer to come and to write, until its context ends.
type patientReader struct {
	ctx  context.Context
	file *os.File
}

func (r patientReader) Read(p []byte) (int, error) {
	const glance = 50 // ms between looks at the context
	conn, err := r.file.SyscallConn()
	for ready := 0; err == nil && ready <= 0; {
		if err = r.ctx.Err(); err == nil {
			err = conn.Control(func(fd uintptr) { // a wait that a signal cuts short is tried again
				ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, glance)
			})
		}
	}
	if err != nil {
		return 0, err
	}
	return r.file.Read(p)
}
