package cuda

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
)

// DriverLibrary is the name under which the NVIDIA driver is installed.
const DriverLibrary = "libcuda.so.1"

// The committed PTX is for compute_70, from CUDA 12.4. It has no instruction that CUDA 12.0 lacks.
const (
	oldestMajor  = 7
	oldestDriver = 12000
	ptxDriver    = 12040
)

// A Stream is the ordered queue of work on one device, with that device's memory. Any goroutine may use it.
type Stream struct {
	*device
	recording *Graph // where launches go in place of the device, if not nil
}

type device struct {
	info      Info
	driver    binding
	fail      func(error)
	functions sync.Map // entry -> uintptr
	modules   sync.Map // source and options -> *Module
	pool      pool
	staging   staging
	sides     struct {
		sync.Mutex
		streams [2]*Stream
	}
}

// Open loads a driver library and returns the stream of a visible device, counted from 0.
// Later failures are passed to fail, which must not return.
func Open(library string, index int, fail func(error)) (*Stream, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	driver, info, err := bind(library, index)
	switch visible, limited := os.LookupEnv("CUDA_VISIBLE_DEVICES"); {
	case errors.Is(err, errNoDevice) && limited:
		return nil, fmt.Errorf("%w, with CUDA_VISIBLE_DEVICES=%q", err, visible)
	case err != nil:
		return nil, err
	case info.Major < oldestMajor:
		return nil, unfit{fmt.Errorf("%s has compute capability %d.%d; %d.0 or later is needed", info.Name, info.Major, info.Minor, oldestMajor)}
	case info.Driver < oldestDriver:
		return nil, unfit{fmt.Errorf("the NVIDIA driver supports CUDA %d.%d; 12.0 (driver 525) or later is needed", info.Driver/1000, info.Driver%1000/10)}
	}
	info.Index = index
	d := &device{info: info, driver: driver, fail: fail}
	d.pool.lent, d.pool.spare, d.pool.batches = map[uintptr]loan{}, map[int][]uintptr{}, map[int][]batch{}
	strict := os.Getenv("GOPHERSCOPE_CUDA_STRICT")
	d.pool.exact, d.pool.poison = strict != "", strict == "poison"
	_, d.pool.total, err = driver.memory()
	if err != nil {
		return nil, unfit{err}
	}
	return &Stream{device: d}, nil
}

// Info describes the stream's device.
func (s *Stream) Info() Info { return s.info }

// Models returns the name of each visible device. It opens none, which would take some of their memory.
func (s *Stream) Models() (names []string, err error) {
	count, err := s.driver.visible()
	for index := 0; index < count && err == nil; index++ {
		name := s.info.Name
		if index != s.info.Index {
			name, err = s.driver.name(index)
		}
		names = append(names, name)
	}
	return names, err
}

// Wait returns when all queued work is done.
func (s *Stream) Wait() { s.must(s.driver.wait) }

// try runs driver calls. Goroutines move between threads and the context belongs to the thread, so it is set each time.
func (d *device) try(calls func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.driver.setCurrent(); err != nil {
		return err
	}
	return calls()
}

func (d *device) must(calls func() error) {
	if err := d.try(calls); err != nil {
		d.fail(err)
	}
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
