package movie

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// MatchesY4M reports whether a file that starts with head is YUV4MPEG2.
func MatchesY4M(head []byte) bool { return bytes.HasPrefix(head, []byte("YUV4MPEG2")) }

// y4m is how a stream stores its frames.
type y4m struct {
	height, width  int
	shiftX, shiftY int // of the colour planes
	planes, bits   int
	fullRange      bool
	rate           float64
	aspect         float64 // the width of a pixel over its height; 0 if it is not known
}

var colourSpace = regexp.MustCompile(`^(420|422|411|444|mono)(?:jpeg|mpeg2|paldv|(alpha)|p?(9|10|12|14|16))?$`)

func readY4MHeader(r *bufio.Reader) (h y4m, length int, err error) {
	line, err := r.ReadSlice('\n')
	if !MatchesY4M(line) || errors.Is(err, bufio.ErrBufferFull) {
		return h, 0, errors.New("it is not a Y4M video")
	} else if err != nil {
		return h, 0, input.Cause(err)
	}
	space, stated := "420", ""
	for _, word := range strings.Fields(string(line))[1:] {
		switch word[0] {
		case 'W':
			h.width, _ = strconv.Atoi(word[1:])
		case 'H':
			h.height, _ = strconv.Atoi(word[1:])
		case 'F':
			h.rate = ratio(word[1:], ":")
		case 'A':
			h.aspect = ratio(word[1:], ":")
		case 'C':
			space = word[1:]
		case 'X':
			if value, ok := strings.CutPrefix(word, "XCOLORRANGE="); ok {
				stated = value
			}
		}
	}
	parts := colourSpace.FindStringSubmatch(space)
	if parts == nil {
		return h, 0, fmt.Errorf("its colour space %.20q is not supported", space)
	}
	h.shiftX, h.shiftY = map[string]int{"420": 1, "422": 1, "411": 2}[parts[1]], map[string]int{"420": 1}[parts[1]]
	if h.planes = 3; parts[1] == "mono" {
		h.planes = 1
	} else if parts[2] != "" {
		h.planes = 4
	}
	h.bits, _ = strconv.Atoi(parts[3])
	h.bits, h.fullRange = max(h.bits, 8), stated == "FULL" || stated == "" && h.planes == 1
	return h, len(line), cmp.Or(checkSize(h.height, h.width), checkSize(h.height, squareWidth(h.width, h.aspect)))
}

// ratio returns a fraction such as 30000/1001, or 0.
func ratio(text, mark string) float64 {
	above, below, _ := strings.Cut(text, mark)
	a, _ := strconv.ParseUint(above, 10, 32)
	b, _ := strconv.ParseUint(below, 10, 32)
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func (h y4m) colourWidth() int { return (h.width-1)>>h.shiftX + 1 }
func (h y4m) colourSize() int  { return h.colourWidth() * ((h.height-1)>>h.shiftY + 1) }

// frameSize returns the bytes in a frame's planes.
func (h y4m) frameSize() int {
	return (h.height*h.width + (h.planes-1)*h.colourSize()) * ((h.bits + 7) / 8)
}

// OpenY4M opens a Y4M file. Its colours are taken to be those of BT.601, as ffmpeg takes them.
func OpenY4M(path string) (*Clip, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h, length, err := readY4MHeader(bufio.NewReader(f))
	if err != nil {
		return nil, err
	}
	clip := &Clip{Format: "Y4M", Height: h.height, Width: squareWidth(h.width, h.aspect), Rate: h.rate, Files: []string{path}}
	if rest, each := int(f.Size)-length, h.frameSize()+len("FRAME\n"); rest < each {
		return nil, fmt.Errorf("%w before the end of its first frame", input.ErrCutOff)
	} else if rest%each == 0 {
		clip.Count = rest / each
	}
	clip.Play = func(ctx context.Context, visit func(Frame) error) error {
		f, err := input.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return playY4M(ctx, path, bufio.NewReader(f), visit)
	}
	return clip, nil
}

func playY4M(ctx context.Context, path string, r *bufio.Reader, visit func(Frame) error) error {
	frames := &y4mReader{r: r, luma: bt601}
	for i := 0; ; i++ {
		f, err := frames.next()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return atFrame(path, i, err)
		}
		if err := visit(f); err != nil {
			return err
		}
	}
}

// luma gives the shares of red and blue in a video's Y.
type luma struct{ red, blue float64 }

var bt601, bt709 = luma{0.299, 0.114}, luma{0.2126, 0.0722}

type y4mReader struct {
	r      *bufio.Reader
	luma   luma
	header y4m
	planes []byte // nil until the header is read
}

// next returns a frame as soon as its last byte has come, or io.EOF.
func (y *y4mReader) next() (_ Frame, err error) {
	if _, err := y.r.Peek(1); err != nil {
		return Frame{}, err
	}
	if y.planes == nil {
		if y.header, _, err = readY4MHeader(y.r); err != nil {
			return Frame{}, err
		}
		y.planes = make([]byte, y.header.frameSize())
	}
	line, err := y.r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) || err == nil && !bytes.HasPrefix(line, []byte("FRAME")) {
		err = errors.New("the file is damaged")
	} else if err == nil {
		_, err = io.ReadFull(y.r, y.planes)
	}
	if err != nil {
		return Frame{}, input.Cause(err)
	}
	return y.header.convert(y.planes, y.luma).stretched(squareWidth(y.header.width, y.header.aspect)), nil
}

// convert turns planes into RGB, in fixed point so that every machine gives the same bytes.
func (h y4m) convert(planes []byte, shares luma) Frame {
	const fraction = 24
	red, blue := shares.red, shares.blue
	unit := math.Ldexp(1, fraction-(h.bits-8))
	black, luma, chroma := 16<<(h.bits-8), unit*255/219, unit*255/224
	if h.fullRange {
		luma = math.Ldexp(255, fraction) / float64(int(1)<<h.bits-1)
		black, chroma = 0, luma
	}
	scale := int(luma)
	redV, blueU := int(chroma*2*(1-red)), int(chroma*2*(1-blue))
	greenV, greenU := int(float64(redV)*red/(1-red-blue)), int(float64(blueU)*blue/(1-red-blue))
	sample := func(i int) int {
		if h.bits > 8 {
			return int(planes[2*i]) | int(planes[2*i+1])<<8
		}
		return int(planes[i])
	}
	clamp := func(x int) byte { return byte(min(max(x>>fraction, 0), 255)) }
	f := newFrame(h.height, h.width)
	f.Rate = h.rate
	middle, size := 1<<(h.bits-1), h.colourSize()
	var rows [3][4]int32
	for c, factors := range [3][3]int{{scale, 0, redV}, {scale, -greenU, -greenV}, {scale, blueU, 0}} {
		const dropped = fraction - colourBits
		rows[c][3] = 1 << (colourBits - 1)
		for i, zero := range []int{black, middle, middle} {
			rows[c][i] = int32((factors[i] + 1<<(dropped-1)) >> dropped)
			rows[c][3] -= rows[c][i] * int32(zero)
		}
	}
	matrix := newColourMatrix(rows)
	parallel.For(h.height, 32, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			row, colours := f.RGB[3*y*h.width:][:3*h.width], h.height*h.width+y>>h.shiftY*h.colourWidth()
			if h.bits == 8 && h.shiftX == 1 {
				toColours(row, planes[y*h.width:][:h.width], planes[colours:], planes[colours+size:], matrix)
				continue
			}
			for x := range h.width {
				grey, u, v := (sample(y*h.width+x)-black)*scale+1<<(fraction-1), 0, 0
				if h.planes > 1 {
					u, v = sample(colours+x>>h.shiftX)-middle, sample(colours+size+x>>h.shiftX)-middle
				}
				row[3*x], row[3*x+1], row[3*x+2] = clamp(grey+redV*v), clamp(grey-greenU*u-greenV*v), clamp(grey+blueU*u)
			}
		}
	})
	return f
}
