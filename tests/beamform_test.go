package tests

import (
	"math"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func withParameters(recipe, parameters string) []string {
	return strings.Fields("run " + recipe + " --results out.json" + strings.ReplaceAll(" "+parameters, " ", " -p "))
}

func TestBeamformNeedsNoInput(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		d.gopherscope(append(withParameters("beamform", "quick=true region=15.5,16.5,-0.5,0.5 doppler=flow.npy"), "--engine", engine)...)
		flow, err := volume.Read(d.path("flow.npy"))
		must(d, err)
		// The blood's 0.2 m/s on the axis, times the sine of its slant. There are few scatterers, and the profile falls off.
		near(d, "the velocity", []any{flow.Data.Index(0, 0).Median().Item()}, 0.02, 0.12)
	})
}

// NumPy writes the echoes of one wire, which moves to the right from frame to frame.
func TestBeamformPutsAWireAtItsPlace(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.python("-c", `
import numpy as np, scipy.io
t, e, k = np.ogrid[:500, :48, :140]
angle, x, z = np.radians([-8, 11])[k % 2], 0.02 * (k // 2) - 1, 12
late = t / 20e6 - (x * np.sin(angle) + z * np.cos(angle) + np.hypot(x - 0.3 * (e - 23.5), z)) / 1500e3
rf = (2000 * np.exp(-((late / 2e-7) ** 2)) * np.cos(2 * np.pi * 5e6 * late)).astype("i2")
np.save("rf.npy", rf)
np.save("turned.npy", rf.transpose(1, 0, 2))
scipy.io.savemat("rf.mat", {"RF": rf[100:], "param": {"fs": 20e6, "fc": 5e6, "pitch": 3e-4, "c": 1500, "t0": 5e-6}})
`)
	const settings = "fs=20e6 carrier=5e6 pitch=0.3 speed=1500 "
	for _, input := range []string{settings + "input=rf.npy", "input=rf.mat region=10,14,-3,3"} {
		d.gopherscope(withParameters("beamform", input+" angles=-8,11 output=envelope.npy")...)
		d.python("-c", `
import json, numpy as np
values, envelope = json.load(open("out.json"))["values"], np.load("envelope.npy")
z, x = np.array(values["depth"]), np.array(values["lateral"])
assert envelope.shape == (70, len(z), len(x)), envelope.shape
row, column = np.unravel_index(envelope.reshape(70, -1).argmax(1), envelope.shape[1:])
miss = np.hypot(z[row] - 12, x[column] - 0.02 * np.arange(70) + 1)
assert miss.max() < 0.3 / 4, miss
`)
	}
	before := d.read("envelope.npy")
	for parameters, cause := range map[string]string{
		"input=rf.npy carrier=5e6 pitch=0.3 output=envelope.npy": "give fs",
		settings + "input=turned.npy output=envelope.npy":        "swing along the second",
		"input=rf.mat angles=1,2,3 output=envelope.npy":          "runs of 3",
		"input=rf.mat fs=20 output=envelope.npy":                 "not MHz",
		"input=rf.mat doppler=envelope.npy":                      "without prf",
		"input=rf.mat output=rf.mat":                             "would replace rf.mat",
	} {
		d.fails(1, cause, withParameters("beamform", parameters)...)
	}
	if d.read("envelope.npy") != before {
		t.Error("a failed run replaced the envelope")
	}
}

func TestBeamformTakesTheDisksOwnSettings(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope(withParameters("beamform", "region=20,25,-6,4 step=0.1 doppler=flow.npy input="+testenv.Data(t, "ultrasound/PWI_disk.mat"))...)
	flow, err := volume.Read(d.path("flow.npy"))
	must(t, err)
	steps := flow.Data.Index(0, 0).Mean(0).SliceStep(0, 10, 91, 20).Diff(0).Div(2)
	near(t, "the least and the most that the velocity gains in a mm", []any{steps.Min().Item(), steps.Max().Item()}, 0.005, 0.061, 0.061) // as package ultrasound finds
}

func TestShearSpeedFromChannels(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	scan, err := arfi.SimulateChannels(t.Context(), arfi.Phantom{Modulus: 25, Frames: 60, Seed: 1, Device: gpu.CPU()})
	must(t, err)
	must(t, files.WriteMAT(d.path("push.mat"), map[string]any{"RF": scan.Data, "param": map[string]any{"fs": 20e6, "fc": 5e6, "pitch": 2.5e-4, "t0": 7e-6}}))
	speed, _ := d.shearSpeed("input=push.mat", "kind=channels", "dt=0.1", "speedmap=map.nii", "output=speeds.csv")
	maps, err := volume.Read(d.path("map.nii"))
	must(t, err)
	want := math.Sqrt(25.0 / 3)
	near(t, "the speed, and the map's median", []any{speed, maps.Data.Index(0, 0).SkipNaN().Median().Item()}, 0.05*want, want, want)

	saved, err := table.Read(d.path("speeds.csv"))
	must(t, err)
	depths, err := saved.Floats("z")
	must(t, err)
	speeds, err := saved.Floats("speed")
	must(t, err)
	inTissue := gpu.FromSlice(depths).Get(gpu.FromSlice(speeds).IsFinite())
	near(t, "the top and the bottom of the tissue", []any{inTissue.Min().Item(), inTissue.Max().Item()}, 1, 6, 24)
	near(t, "the map's first depth and step", []any{maps.Origin[1], maps.Spacing[1]}, 1e-4, depths[0], depths[1]-depths[0])
	d.fails(1, "set kind=channels", withParameters("shear-speed", "input=push.mat dt=0.1")...)
}
