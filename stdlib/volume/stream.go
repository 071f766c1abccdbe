package volume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/zarr"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Source is a [*Volume] or a [*Stream].
type Source interface {
	String() string
	source()
}

func (*Volume) source() {}
func (*Stream) source() {}

// A Stream is a volume in host memory or in a file, which passes through a device in bricks. While the device works on
// one brick, the next is copied in and the last is copied out. Several GPUs take the bricks in turn. Like an array, it never changes.
type Stream struct {
	Geometry
	voxels        //nolint:unused // package brick reaches it
	chain  *chain // that gives the voxels, or nil
}

type voxels = brick.Handle //nolint:unused // as the field

// StreamOptions say where a stream works. The streams that are made from it work there too.
type StreamOptions struct {
	// Budget is the most memory to use on each device, in bytes. By default bricks take up to 2 GiB of what is free.
	Budget int

	// Scratch is a folder for the results of passes. By default they stay in host memory while there is room, and else, or
	// under a budget on the CPU, go to the system's temporary folder. The files have no names, so none is ever left behind.
	Scratch string

	// Device does the work alone, or Devices share it: set one at most. By default it is gpu.Default() with its peers, the
	// other visible GPUs of its model. Results have the same bits however many of one model there are.
	Device  *gpu.Device
	Devices []*gpu.Device

	// File is for [OpenStream]: what the file cannot say itself.
	File Options
}

func newStream(store *brick.Store, g Geometry, o StreamOptions) (*Stream, error) {
	if len(o.Devices) == 0 {
		o.Device = cmp.Or(o.Device, o.File.Device)
	}
	place, err := brick.Place{Budget: o.Budget, Scratch: o.Scratch}.On(o.Device, o.Devices)
	if err == nil && place.Device == nil {
		place.Device, place.Peers = gpu.Default(), true
	}
	err = cmp.Or(err, place.Check())
	if len(store.Shape) == 0 || store.Len() == 0 {
		err = fmt.Errorf("the shape %v has no voxels to stream", store.Shape)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("volume: %w", err), store.Close())
	}
	return brick.Attach(&Stream{Geometry: Geometry(g.filled(len(store.Shape)))}, store, place), nil
}

// NewStream returns a stream of v. It shares the data if they are on the CPU, and else copies them there.
func NewStream(v *Volume, options StreamOptions) (_ *Stream, err error) {
	defer raw.Catch(&err)
	if v == nil || v.Data == nil {
		return nil, errors.New("volume: the volume has no data")
	}
	return newStream(brick.OfArray(v.Data.To(gpu.CPU())), v.Geometry, options)
}

// OpenStream returns a stream of a file or a folder, which is read as by [Open] and never written to.
// A pass with a halo first copies it to memory or to scratch.
func OpenStream(path string, options StreamOptions) (_ *Stream, err error) {
	defer raw.Catch(&err)
	file := options.File
	file.Device = gpu.CPU()
	r, err := Open(path, file)
	if err != nil {
		return nil, err
	}
	// A microscope's (1, 1, z, y, x) is read along z.
	shape := r.Shape()
	r.file.Shape, r.file.Geometry = brick.Squeeze(shape), dense.Geometry{}
	r.file.Confine(max(options.Budget, 0)/8, options.Scratch)
	return newStream(brick.OfSource(r.DType(), planeSource{r}).Reshaped(shape...), r.Geometry, options)
}

type planeSource struct{ *Reader }

func (s planeSource) Planes(lo, hi int) (*gpu.Array, error) {
	v, err := s.Slab(lo, hi)
	if err != nil {
		return nil, err
	}
	return v.Data, nil
}

func (s *Stream) contents() *brick.Store {
	if s == nil || brick.StoreOf(s) == nil {
		raw.Failf("volume: the stream is nil; use NewStream or OpenStream")
	}
	return brick.StoreOf(s)
}

// Shape returns the shape of the whole volume, slowest axis first.
func (s *Stream) Shape() []int { return slices.Clone(s.contents().Shape) }

// DType returns the element type.
func (s *Stream) DType() gpu.DType { return s.contents().Type }

// Devices returns those that share the stream's bricks. The first is the stream's own, where its results go.
func (s *Stream) Devices() []*gpu.Device {
	s.contents()
	return brick.PlaceOf(s).Devices()
}

// String describes the stream in one line.
func (s *Stream) String() string {
	if s == nil || brick.StoreOf(s) == nil {
		return "stream with no data"
	}
	text := fmt.Sprintf("stream of %v %v, spacing %.6g mm, through %s", s.DType(), s.Shape(), s.Spacing, brick.PlaceOf(s).Device.Kind())
	if brick.PlaceOf(s).Budget > 0 {
		text += " within " + numeric.ByteSize(brick.PlaceOf(s).Budget)
	}
	return text
}

// Close gives back the stream's memory or file at once. Otherwise that happens when it is collected.
func (s *Stream) Close() error {
	if s == nil {
		return nil
	}
	return failure(brick.StoreOf(s).Close())
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("volume: %w", err)
}

// A Brick is a part of one or more streams, on one of their devices. Its arrays are freed when the function that got it returns.
type Brick struct {
	Data   *gpu.Array
	With   []*gpu.Array // the same part of each other stream
	Origin []int        // the index in the volume of the first element
}

// workBytes is what a user's function may hold for each element, and 8 more for a result on its way out.
const workBytes = 32 + 8

// sharing is how work may be spread over a stream's devices.
type sharing int

const (
	alone   sharing = iota // it keeps arrays from brick to brick
	retried                // it may have arrays of its own, and can be called again
	freely
)

// run passes the streams through work.
func (s *Stream) run(ctx context.Context, how sharing, halo int, with []*Stream, work func(Brick) *gpu.Array) (_ *brick.Store, err error) {
	defer raw.Catch(&err)
	pass := brick.Pass{Label: "stream", In: []*brick.Store{s.contents()}, Halo: halo, Bytes: workBytes, Retry: how == retried}
	place := brick.PlaceOf(s)
	if how == alone {
		place = place.Alone()
	}
	for _, other := range with {
		aligned, copied, err := other.alignTo(ctx, s)
		if err != nil {
			return nil, err
		}
		if copied {
			defer aligned.Close()
		}
		if !slices.Equal(aligned.Shape(), s.Shape()) {
			return nil, fmt.Errorf("volume: want streams of one shape, have %v and %v", s.Shape(), other.Shape())
		}
		pass.In = append(pass.In, brick.StoreOf(aligned))
	}
	if halo < 0 {
		return nil, fmt.Errorf("volume: want a halo of 0 or more, have %d", halo)
	}
	pass.Work = func(b brick.Brick, in []*gpu.Array) *gpu.Array {
		return work(Brick{in[0], slices.Clone(in[1:]), brick.OnAxes(make([]int, len(brick.StoreOf(s).Shape)), b.Outer.Lo)})
	}
	out, err := place.Run(ctx, pass)
	return out, failure(err)
}

// Map returns the stream of what f makes of each brick: an array of the brick's shape, and of any one type.
//
// halo is how many voxels away f looks, such as 4σ for ndimage.Gaussian. Bricks then overlap by that much, and the result
// equals f of the whole volume, unless f wraps round the faces. They are cut along the first three axes only.
// Within the budget f may hold 32 bytes for each element, which is eight float32 arrays.
//
// A halo that is too small is an error: f is also tried on thin parts of a few bricks, and must give the same there.
//
// On several GPUs f is still called for one brick at a time, in order. If it fails on another than the first, as it does
// where it meets a captured array, it is called for that brick again, and the first GPU does the rest, with a warning.
// To use them all, move such arrays within f: weights.To(a.Device()).
func (s *Stream) Map(ctx context.Context, halo int, f func(*gpu.Array) *gpu.Array) (*Stream, error) {
	if f == nil {
		return s.MapBricks(ctx, halo, nil)
	}
	check := haloCheck{f: f, halo: halo, whole: s.Shape}
	return s.MapBricks(ctx, halo, check.apply)
}

// MapBricks is [Stream.Map] for a function that needs the brick's position, or other streams, which it brings onto
// this one's grid as [Stream.AlignTo] does.
func (s *Stream) MapBricks(ctx context.Context, halo int, f func(Brick) *gpu.Array, with ...*Stream) (*Stream, error) {
	if f == nil {
		return nil, errors.New("volume: the function to map is nil")
	}
	out, err := s.run(ctx, retried, halo, with, func(b Brick) *gpu.Array {
		result := f(b)
		if result == nil {
			raw.Failf("volume: the function returned nil for a brick; use Each if it has no result")
		}
		// f may have kept what it returned, so the pass frees an array of its own.
		return result.As(result.DType())
	})
	if err != nil {
		return nil, err
	}
	return brick.Attach(&Stream{Geometry: Geometry(s.filled(len(out.Shape)))}, out, brick.PlaceOf(s)), nil
}

// Each calls f with bricks that cover the volume once, in order. All are on the first device, so that f can add up arrays.
// For a reduction on several GPUs, use [MapReduce].
func (s *Stream) Each(ctx context.Context, f func(Brick), with ...*Stream) error {
	if f == nil {
		return errors.New("volume: the function for each brick is nil")
	}
	_, err := s.run(ctx, alone, 0, with, func(b Brick) *gpu.Array { f(b); return nil })
	return err
}

// Load returns the whole volume on the stream's device, whatever the budget.
func (s *Stream) Load(ctx context.Context) (_ *Volume, err error) {
	defer raw.Catch(&err)
	store := s.contents()
	data, err := brick.PlaceOf(s).Load(ctx, store)
	if err != nil {
		return nil, failure(err)
	}
	return &Volume{data, Geometry(s.filled(len(store.Shape)))}, nil
}

// Preview returns every nth voxel along each axis, on the stream's device, so that none is longer than longest.
// The voxels keep their places in the world.
func (s *Stream) Preview(ctx context.Context, longest int) (_ *Volume, err error) {
	defer raw.Catch(&err)
	if longest < 1 {
		return nil, fmt.Errorf("volume: want a positive length for a preview, have %d", longest)
	}
	steps := s.Shape()
	g := Geometry(s.filled(len(steps)))
	for axis, n := range steps {
		steps[axis] = (n-1)/longest + 1
		g.Spacing[axis] *= float64(steps[axis])
	}
	var parts []*gpu.Array
	store := brick.StoreOf(s).Squeezed()
	ones := s.Shape()[:len(steps)-len(store.Shape)]
	steps = steps[len(ones):]
	err = brick.PlaceOf(s).EachSlab(ctx, store, func(slab *gpu.Array, first int) error {
		skip := (steps[0] - first%steps[0]) % steps[0]
		if shape := slab.Shape(); skip < shape[0] {
			part := slab.SliceStep(0, skip, shape[0], steps[0])
			for axis := 1; axis < len(shape); axis++ {
				defer part.Free()
				part = part.SliceStep(axis, 0, shape[axis], steps[axis])
			}
			parts = append(parts, part.Compute())
		}
		return nil
	})
	if err != nil {
		return nil, failure(err)
	}
	whole := gpu.Concat(0, parts...)
	return &Volume{whole.Reshape(append(ones, whole.Shape()...)...).To(brick.PlaceOf(s).Device).Compute(), g}, nil
}

// Write replaces the file at path with the stream, in one step, in any format of [Create].
func (s *Stream) Write(ctx context.Context, path string) (err error) {
	defer raw.Catch(&err)
	return s.write(ctx, path, nil)
}

func (s *Stream) write(ctx context.Context, path string, asZarr *zarr.Options) error {
	header, place := dense.Header{Type: s.DType(), Shape: s.Shape(), Geometry: dense.Geometry(s.Geometry)}, brick.PlaceOf(s)
	o := format.WriteOptions{Scratch: place.Scratch, Zarr: asZarr}
	if place.Device == gpu.CPU() {
		o.Memory = place.Budget / 4
	}
	w, warnings, err := format.Create(path, header, o)
	if err != nil {
		return err
	}
	defer w.Close()
	format.Warn(path, warnings)
	err = place.EachSlab(ctx, brick.StoreOf(s).Squeezed(), func(slab *gpu.Array, _ int) error {
		_, err := w.Write(raw.Bytes(slab))
		return err
	})
	if err != nil {
		return err
	}
	return w.Commit()
}
