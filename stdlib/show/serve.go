package show

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

// This file answers the viewers in a notebook that has a kernel. voxels.js asks.

const (
	viewerTarget = "gopherscope.viewer"
	mostTiles    = 3
	longestTile  = 2048

	// mostHeld is the bytes of arrays that viewers may keep alive, until memory is short. Others last as long as the notebook has them.
	mostHeld = 512 << 20
)

// A server is a viewer's other end.
type server interface {
	// current returns what the viewer should show, and how many times that has changed.
	current() (v *view, revision int)
}

func (v *view) current() (*view, int) { return v, 0 }

var servers struct {
	sync.Mutex
	byID map[string]server
	held []*stack // oldest first
}

func init() {
	servers.byID = map[string]server{}
	comm.Listen(viewerTarget, answer)
	memory.OnShortage(func() { loosen(0, false) })
}

// register has a server answer for an id, until the running cell is run again.
func register(host comm.Host, id string, s server, release func()) {
	servers.Lock()
	servers.byID[id] = s
	servers.Unlock()
	host.Keep(func() {
		servers.Lock()
		delete(servers.byID, id)
		servers.Unlock()
		release()
	})
}

// serve returns the id by which a viewer can ask for the planes of a view, or "" if there is no kernel to ask.
func serve(v *view) string {
	host := comm.Current()
	if host == nil {
		return ""
	}
	id := rand.Text()
	register(host, id, v, func() {
		servers.Lock()
		defer servers.Unlock()
		servers.held = slices.DeleteFunc(servers.held, func(s *stack) bool { return s == v.stack })
	})
	servers.Lock()
	defer servers.Unlock()
	servers.held = append(servers.held, v.stack)
	return id
}

// loosen keeps what viewers hold within a budget, the latest first. With spareLatest that one keeps all that it has on the CPU.
func loosen(budget int, spareLatest bool) {
	servers.Lock()
	defer servers.Unlock()
	counted, total := map[*gpu.Array]bool{}, 0
	for i, s := range slices.Backward(servers.held) {
		for _, d := range s.all() {
			switch a := d.strong.Load(); {
			case a == nil || counted[a]:
			case total+d.bytes <= budget || spareLatest && d.onCPU && i == len(servers.held)-1:
				counted[a], total = true, total+d.bytes
			default:
				d.strong.Store(nil)
			}
		}
	}
}

// A request is a viewer's message. All are answered with the revision, or with gone.
type request struct {
	View  string
	Hello bool    // asks for the settings, and the marks
	Marks *string // replaces them
	Frame []int
	Tiles []tile
	Seen  []tile // all that it shows, which it will want again after a redraw

	from *comm.Comm
}

// A tile is a part of a plane, as a span along each axis of the screen.
type tile [3]struct {
	From int `json:"from"`
	To   int `json:"to"`
	Step int `json:"step"`
}

func answer(c *comm.Comm, data json.RawMessage) {
	r := request{from: c}
	_ = json.Unmarshal(data, &r) // what cannot be read names no view
	servers.Lock()
	s := servers.byID[r.View]
	servers.Unlock()
	var (
		reply   viewer.Settings
		buffers [][]byte
	)
	if s == nil {
		reply = viewer.Settings{"gone": "the kernel does not have this viewer"}
	} else if err := gpu.Try(func() { reply, buffers = r.answer(s) }); err != nil {
		reply, buffers = viewer.Settings{"gone": err.Error()}, nil
	}
	c.Send(reply, buffers...)
}

func (r request) answer(s server) (reply viewer.Settings, buffers [][]byte) {
	v, revision := s.current()
	if v == nil {
		raw.Failf("show: the controls have no viewer now")
	}
	reply = viewer.Settings{"revision": revision}
	if p, ok := s.(*panel); ok {
		p.answer(r, reply)
	}
	if r.Hello {
		reply["settings"] = v.settings()
	}
	return reply, v.addTiles(reply, r.Frame, r.Tiles)
}

// addTiles describes tiles of a frame in a message, and returns its buffers.
func (v *view) addTiles(message viewer.Settings, frame []int, tiles []tile) (buffers [][]byte) {
	if len(tiles) == 0 {
		return nil
	} else if len(tiles) > mostTiles {
		raw.Failf("show: a viewer asked for %d planes", len(tiles))
	}
	y := v.stack.at(frame)
	defer y.free()
	var types []string
	add := func(b *block, l lattice) {
		a := &scratch{b.pick(l)}
		defer func() { a.Free() }()
		if t := a.DType(); t == gpu.Int64 || t == gpu.Uint64 {
			a.set(a.As(gpu.Float64))
		}
		_, bytes, _ := numeric.Describe(a.ToSlice())
		types, buffers = append(types, a.DType().String()), append(buffers, bytes)
	}
	for _, tile := range tiles {
		var l lattice
		for k, span := range tile {
			if span.From < 0 || span.To > y.axes[k].n || span.From >= span.To || span.Step < 1 || span.Step > y.axes[k].n || (span.To-span.From)/span.Step > longestTile {
				raw.Failf("show: a viewer asked for %v of %d voxels", span, y.axes[k].n)
			}
			for i := span.From; i < span.To; i += span.Step {
				l[k] = append(l[k], y.axes[k].turn(i))
			}
		}
		if shape := l.shape(); !slices.Contains(shape[:], 1) {
			raw.Failf("show: a viewer asked for %v voxels, which are no plane", shape)
		}
		if add(y.block, l); y.labels != nil {
			add(y.labels, l)
		} else if y.tints != nil {
			add(y.tints, y.tintsAt(l))
		}
	}
	message["tiles"], message["frame"], message["types"], message["tinted"] = tiles, y.frame, types, y.tints != nil
	return buffers
}

// announce tells all front ends of a new view. The one that last asked for planes gets those planes with the news.
func announce(id string, v *view, revision int, last request) {
	for _, c := range comm.List(viewerTarget) {
		news := viewer.Settings{"news": true, "view": id, "revision": revision, "settings": v.settings()}
		var buffers [][]byte
		if c == last.from {
			_ = gpu.Try(func() { buffers = v.addTiles(news, last.Frame, last.Seen) }) // it will ask, and hear why not
		}
		c.Send(news, buffers...)
	}
}
