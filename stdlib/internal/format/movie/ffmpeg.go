package movie

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// source is how ffmpeg is told of its input. The file is passed open, so that ffmpeg never sees its name and cannot
// take that for an option, a protocol or a pattern; and whatever the file says, ffmpeg may not use the network.
var source = []string{"-protocol_whitelist", "file", "-max_pixels", strconv.Itoa(2 * MostPixels), "-i", "file:/dev/fd/3"}

// A process is ffmpeg or ffprobe, with the start of what it complains of.
type process struct {
	*exec.Cmd
	complaints bytes.Buffer
}

func command(ctx context.Context, program string, file *os.File, args ...string) (*process, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("it needs %s, which is not on the PATH; install ffmpeg, for instance with: conda install -c conda-forge ffmpeg", program)
	}
	p := &process{Cmd: exec.CommandContext(ctx, path, append([]string{"-v", "error"}, args...)...)}
	p.Stderr, p.WaitDelay = p, time.Second
	if file != nil {
		p.ExtraFiles = []*os.File{file}
	}
	return p, nil
}

// Write keeps the first complaints.
func (p *process) Write(text []byte) (int, error) {
	p.complaints.Write(text[:min(len(text), max(0, 1<<12-p.complaints.Len()))])
	return len(text), nil
}

var speaker = regexp.MustCompile(`\[[^\]]* @ [^\]]*\] |file:/dev/fd/3: |[[:cntrl:]]`)

// failure returns the first complaint of a process that has ended, else err.
func (p *process) failure(err error) error {
	if first, _, _ := strings.Cut(strings.TrimSpace(p.complaints.String()), "\n"); first != "" {
		return fmt.Errorf("ffmpeg says: %.200s", speaker.ReplaceAllString(first, ""))
	} else if err != nil {
		return fmt.Errorf("ffmpeg failed: %w", err)
	}
	return nil
}

type probe struct {
	Streams []struct {
		Width, Height int
		Codec         string                       `json:"codec_name"`
		Pixels        string                       `json:"pix_fmt"`
		Colours       string                       `json:"color_space"`
		Count         string                       `json:"nb_frames"`
		Rate          string                       `json:"avg_frame_rate"`
		BaseRate      string                       `json:"r_frame_rate"`
		SideData      []struct{ Rotation float64 } `json:"side_data_list"`
	}
	Libraries []struct {
		Name  string
		Major int
	} `json:"library_versions"`
}

// Open opens any video that ffmpeg can decode. Its frames are turned as the file asks, and none is repeated or dropped.
func Open(path string) (*Clip, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if head, _ := f.Bytes(0, min(f.Size, 1<<10)); isPlaylist(head) {
		return nil, errors.New("it is text, such as a playlist, and not a video")
	}
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p, err := command(ctx, "ffprobe", f.File, append([]string{"-of", "json", "-show_library_versions", "-show_streams", "-select_streams", "V:0"}, source...)...)
	if err != nil {
		return nil, err
	}
	var found probe
	text, err := p.Output()
	if err != nil {
		return nil, fmt.Errorf("it is not a video, or is cut off or damaged (%w)", p.failure(err))
	} else if err := json.Unmarshal(text, &found); err != nil || len(found.Streams) == 0 {
		return nil, errors.New("it has no video stream")
	}
	s := found.Streams[0]
	clip := &Clip{Format: s.Codec + " video", Height: s.Height, Width: s.Width, Rate: cmp.Or(ratio(s.Rate, "/"), ratio(s.BaseRate, "/"))}
	clip.Count, _ = strconv.Atoi(s.Count)
	for _, side := range s.SideData {
		if turn := int(side.Rotation) % 180; turn == 90 || turn == -90 {
			clip.Height, clip.Width = clip.Width, clip.Height
		}
	}
	d := decoder{path: path, input: source, timing: found.timing()}
	// Colours at half width cross the pipe in fewer bytes, and are converted here sooner than ffmpeg would.
	if luma, known := lumas[s.Colours]; known && slices.Contains(halfWidth, s.Pixels) {
		d.filter, d.luma = ",format="+s.Pixels, luma
	}
	clip.Play = func(ctx context.Context, visit func(Frame) error) error {
		f, err := input.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return d.play(ctx, f.File, nil, visit)
	}
	return clip, checkSize(clip.Height, clip.Width)
}

var (
	halfWidth = []string{"yuv420p", "yuvj420p", "yuv422p", "yuvj422p"}
	lumas     = map[string]luma{"": bt601, "unknown": bt601, "bt470bg": bt601, "smpte170m": bt601, "bt709": bt709}
)

// timing returns the name of the option that keeps ffmpeg from repeating and dropping frames.
func (p probe) timing() string {
	for _, library := range p.Libraries {
		if library.Name == "libavformat" && library.Major < 60 {
			return "-vsync" // its name before ffmpeg 6
		}
	}
	return "-fps_mode"
}

// isPlaylist recognises the files that only name other files, which ffmpeg would open.
func isPlaylist(head []byte) bool {
	text := bytes.TrimSpace(input.Text(head))
	return !slices.ContainsFunc(text, func(b byte) bool { return b < '\t' }) ||
		bytes.Contains(head, []byte("#EXTM3U")) || bytes.Contains(head, []byte("ffconcat version")) || bytes.HasPrefix(text, []byte("<"))
}

const fastestRate = 500 // frames a second

// A decoder is a way to run ffmpeg on a video.
type decoder struct {
	path   string
	input  []string
	timing string
	filter string // that gives planes of luma and chroma; if it is empty, ffmpeg makes the RGB
	luma   luma
}

// play decodes a file, or else a stream.
func (d decoder) play(ctx context.Context, file *os.File, stream io.Reader, visit func(Frame) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	output := []string{"-pix_fmt", "rgb24", "-c:v", "ppm", "-f", "image2pipe"}
	if d.filter != "" {
		output = []string{"-f", "yuv4mpegpipe"}
	}
	// The times are replaced by the frames' numbers, since ffmpeg complains of times that repeat or go back.
	p, err := command(running, "ffmpeg", file, slices.Concat([]string{"-nostdin", "-xerror"}, d.input,
		[]string{"-map", "0:V:0", d.timing, "passthrough", "-vf", "setpts=N/TB" + d.filter}, output, []string{"pipe:1"})...)
	if err != nil {
		return input.Failure(d.path, err)
	}
	p.Stdin = stream
	pipe, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return input.Failure(d.path, err)
	}
	defer func() { // also when visit panics
		stop()
		_ = p.Wait()
	}()
	widenPipe(pipe)
	r := bufio.NewReader(pipe)
	next := func() (Frame, error) { return readPPM(r) }
	if d.filter != "" {
		next = (&y4mReader{r: r, luma: d.luma}).next
	}
	for i := 0; ; i++ {
		frame, err := next()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			if frame.Rate > fastestRate {
				frame.Rate = 0 // where ffmpeg knows none, it gives the ticks of its clock
			}
			if err := visit(frame); err != nil {
				return err
			}
			continue
		case !errors.Is(err, io.EOF) && !errors.Is(err, input.ErrCutOff):
			return atFrame(d.path, i, err)
		}
		if err := p.failure(p.Wait()); err != nil {
			return atFrame(d.path, i, fmt.Errorf("the video is cut off or damaged (%w)", err))
		}
		return nil
	}
}

// readPPM returns the next picture, or io.EOF.
func readPPM(r *bufio.Reader) (f Frame, err error) {
	if _, err := r.Peek(1); err != nil {
		return f, err
	}
	if _, err := fmt.Fscanf(r, "P6\n%d %d\n255\n", &f.Width, &f.Height); err != nil {
		return f, input.ErrCutOff
	} else if err := checkSize(f.Height, f.Width); err != nil {
		return f, err
	}
	f = newFrame(f.Height, f.Width)
	_, err = io.ReadFull(r, f.RGB)
	return f, input.Cause(err)
}
