package brick

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/output"
)

// On returns the place with the device, or the devices, that some options name. If they name none, it is as it was.
func (p Place) On(one *gpu.Device, several []*gpu.Device) (Place, error) {
	if one != nil && len(several) > 0 {
		return p, errors.New("want Device or Devices, have both")
	} else if one != nil {
		several = []*gpu.Device{one}
	}
	for i, d := range several {
		switch {
		case d == nil:
			return p, fmt.Errorf("device %d of Devices is nil", i)
		case slices.Contains(several[:i], d):
			return p, fmt.Errorf("want each device once in Devices, have %v twice", d)
		case d == gpu.CPU() && len(several) > 1:
			return p, errors.New("the CPU cannot share bricks with a GPU, since their results differ in the last bits; leave it out of Devices")
		}
	}
	if len(several) > 0 {
		p.Device, p.Helpers, p.Peers = several[0], slices.Clone(several[1:]), false
	}
	return p, nil
}

// Alone returns the place without its helpers.
func (p Place) Alone() Place {
	p.Helpers, p.Peers = nil, false
	return p
}

// Devices returns the device, and then its helpers.
func (p Place) Devices() []*gpu.Device {
	if p.Peers {
		p.Helpers = p.Device.Peers()
	}
	return append([]*gpu.Device{p.Device}, p.Helpers...)
}

// crowded has the devices that have been warned of.
var crowded sync.Map

// team returns the devices that share so many bricks, for which each needs so many bytes. The bricks were cut for the first
// device alone, so that no result depends on the others: one that lacks the room is left out, and they are not cut smaller.
func (p Place) team(bricks, bytes int) []*gpu.Device {
	team := []*gpu.Device{p.Device}
	if bricks == 1 {
		return team
	}
	for _, d := range p.Devices()[1:] {
		if len(team) == bricks {
			break
		}
		if p.Device = d; p.room() >= bytes {
			team = append(team, d)
		} else if _, warned := crowded.LoadOrStore(d, true); !warned {
			output.Warn(fmt.Sprintf("%v takes no bricks while it lacks %s of room for them; free its memory, or set a smaller Budget", d, numeric.ByteSize(bytes)))
		}
	}
	return team
}
