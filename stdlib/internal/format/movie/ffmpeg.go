package movie

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/ffmpeg"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// source is how ffmpeg is told of its input. The file is passed open, so that ffmpeg never sees its name and cannot
// take that for an option, a protocol or a pattern; and whatever the file says, ffmpeg may not use the network.
// It may look far ahead for the size of the frames, which a capture that starts between key frames does not give at once.
var source = []string{
	"-protocol_whitelist", "file", "-max_pixels", strconv.Itoa(2 * MostPixels), "-analyzeduration", "60M", "-probesize", "200M", "-i", "file:/dev/fd/3",
}

// patience is how long ffmpeg may take to answer.
const patience = 30 * time.Second

type probe struct {
	Streams []struct {
		Width, Height int
		Codec         string `json:"codec_name"`
		Pixels        string `json:"pix_fmt"`
		Colours       string `json:"color_space"`
		Count         string `json:"nb_frames"`
		Rate          string `json:"avg_frame_rate"`
		BaseRate      string `json:"r_frame_rate"`
		Aspect        string `json:"sample_aspect_ratio"`
		Duration      string
		SideData      []struct{ Rotation float64 } `json:"side_data_list"`
	}
	Format struct {
		Name string `json:"format_name"`
	}
	Libraries []struct {
		Name  string
		Major int
	} `json:"library_versions"`
}

// Open opens any video that ffmpeg can decode. Its frames are turned and stretched as the file asks. None is repeated,
// and only those that damage has spoilt are dropped.
func Open(path string) (*Clip, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if head, _ := f.Bytes(0, min(f.Size, 1<<10)); isPlaylist(head) {
		return nil, errors.New("it is text, such as a playlist, and not a video")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p, err := ffmpeg.Command(ctx, "ffprobe", f.File, append([]string{"-of", "json", "-show_library_versions", "-show_streams", "-show_format", "-select_streams", "V:0"}, source...)...)
	if err != nil {
		return nil, err
	}
	var found probe
	text, err := p.Output()
	if err != nil {
		return nil, fmt.Errorf("it is not a video, or is cut off or damaged (%w)", p.Failure(err))
	} else if err := json.Unmarshal(text, &found); err != nil || len(found.Streams) == 0 {
		return nil, errors.New("it has no video stream")
	}
	s := found.Streams[0]
	clip := &Clip{Format: s.Codec + " video", Height: s.Height, Width: s.Width, Rate: ratio(s.Rate, "/"), Files: []string{path}, Warnings: new(Warnings)}
	if base := ratio(s.BaseRate, "/"); clip.Rate == 0 || base > 0 && clip.Rate > 2*base { // raw DV gives the ticks of its clock as its mean rate
		clip.Rate = base
	}
	d := decoder{path: path, input: source, timing: found.timing(), rate: clip.Rate, edited: strings.HasPrefix(found.Format.Name, "mov"), warnings: clip.Warnings}
	clip.Count, _ = strconv.Atoi(s.Count)
	if seconds, _ := strconv.ParseFloat(s.Duration, 64); d.edited && clip.Count > 0 && math.Abs(seconds*clip.Rate-float64(clip.Count)) > 0.25 {
		clip.Count = countShown(ctx, f.File)
	}
	if s.Codec == "mjpeg" { // other decoders mark a damaged frame, and with this option that of H.264 can run for ever
		d.input = append([]string{"-err_detect", "explode"}, source...)
	}
	d.count = clip.Count
	if err := checkSize(clip.Height, clip.Width); err != nil {
		return nil, err
	}
	clip.Width = squareWidth(s.Width, ratio(s.Aspect, ":"))
	stretched := clip.Width != s.Width
	for _, side := range s.SideData {
		if turn := int(side.Rotation) % 180; turn == 90 || turn == -90 {
			clip.Height, clip.Width = clip.Width, clip.Height
		}
	}
	if stretched {
		d.stretch = fmt.Sprintf(",scale=%d:%d", clip.Width, clip.Height)
	}
	d.stretch += ",setsar=1"
	// Colours at half width cross the pipe in fewer bytes, and are converted here sooner than ffmpeg would.
	if luma, known := lumas[s.Colours]; known && slices.Contains(halfWidth, s.Pixels) {
		d.filter, d.luma = ",format="+s.Pixels, luma
	}
	clip.Play = d.playFile
	return clip, checkSize(clip.Height, clip.Width)
}

// countShown returns the frames of a trimmed clip, whose file also holds and counts some from before its start; or 0.
func countShown(ctx context.Context, file *os.File) (count int) {
	p, err := ffmpeg.Command(ctx, "ffprobe", file, append([]string{"-of", "csv=p=0", "-show_entries", "packet=flags", "-select_streams", "V:0"}, source...)...)
	if err != nil {
		return 0
	}
	flags, err := p.Output()
	if err != nil {
		return 0
	}
	for packet := range strings.FieldsSeq(string(flags)) {
		if strings.IndexAny(packet, "K_") == 0 && !strings.Contains(packet, "D") {
			count++
		}
	}
	return count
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
