package gpu

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/output"
)

// A rack is the GPUs that one driver library shows.
type rack struct {
	library string
	models  []string        // by index; nil until more than the first is wanted
	cards   map[int]*Device // by index; nil for one that could not be opened
}

var racks struct {
	sync.Mutex
	all []*rack
}

func openCUDA() (*Device, error) {
	library := cmp.Or(os.Getenv("GOPHERSCOPE_CUDA_DRIVER"), cuda.DriverLibrary)
	racks.Lock()
	defer racks.Unlock()
	if i := slices.IndexFunc(racks.all, func(r *rack) bool { return r.library == library }); i >= 0 {
		return racks.all[i].cards[0], nil
	}
	d, err := openCard(library, 0)
	if err != nil {
		return nil, fmt.Errorf("gpu: cannot use cuda: %w", err)
	}
	racks.all = append(racks.all, &rack{library: library, cards: map[int]*Device{0: d}})
	return d, nil
}

func openCard(library string, index int) (*Device, error) {
	prefix := "gpu: "
	if index > 0 {
		prefix = fmt.Sprintf("gpu: on GPU %d: ", index)
	}
	fail := func(err error) { panic(&Error{Message: prefix + err.Error(), Cause: cuda.Failure{Err: err}}) }
	stream, err := cuda.Open(library, index, fail)
	if err != nil {
		return nil, err
	}
	return (*Device)(core.NewDevice(stream, fail)), nil
}

// GPUs opens and returns the GPUs that CUDA_VISIBLE_DEVICES lists, or all if it is not set. The first is that of [Open].
// There are none where CUDA does not work. One that cannot be opened is left out, with a warning.
func GPUs() []*Device {
	first, _ := Open("auto") // which never fails
	return first.beside(func(string) bool { return true })
}

// Peers opens and returns the other visible GPUs of the same model, which share the bricks of a stream by default.
// The CPU has none. One that cannot be opened is left out, with a warning.
func (d *Device) Peers() []*Device {
	alike := d.beside(func(model string) bool { return model == d.stream().Info().Name })
	return slices.DeleteFunc(alike, func(other *Device) bool { return other == d })
}

// beside returns the GPUs of the wanted models that d's driver shows. It tries each once.
func (d *Device) beside(wanted func(model string) bool) (found []*Device) {
	s := d.core().Stream()
	if s == nil {
		return nil
	}
	racks.Lock()
	defer racks.Unlock()
	r := racks.all[slices.IndexFunc(racks.all, func(r *rack) bool { return r.cards[s.Info().Index] == d })]
	if r.models == nil {
		models, err := s.Models()
		if err != nil {
			failf("cannot list the GPUs: %v", err)
		}
		r.models = models
	}
	for index, model := range r.models {
		if !wanted(model) {
			continue
		}
		if _, tried := r.cards[index]; !tried {
			var err error
			if r.cards[index], err = openCard(r.library, index); err != nil {
				output.Warn(fmt.Sprintf("GPU %d (%s) is not used: %v", index, model, err))
			}
		}
		if r.cards[index] != nil {
			found = append(found, r.cards[index])
		}
	}
	return found
}
