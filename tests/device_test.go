package tests

import (
	"encoding/json"
	"testing"
)

func TestDoctorSaysWhichDeviceAndWhy(t *testing.T) {
	t.Setenv("GOPHERSCOPE_CUDA_DRIVER", "no-such-driver.so")
	d := newDesk(t)
	contains(t, d.gopherscope("doctor"), "no NVIDIA driver", "device   cpu, because")
	d.fails(2, "no NVIDIA driver", "bench", "--device", "cuda")
}

func TestBenchPrintsCheckedTimes(t *testing.T) {
	d := newDesk(t)
	var results struct {
		Device string
		MS     map[string]float64
	}
	must(t, json.Unmarshal([]byte(d.gopherscope("bench", "gaussian", "--json", "--device", "cpu")), &results))
	if contains(t, results.Device, "cpu"); len(results.MS) != 1 || !(results.MS["gaussian"] > 0) {
		t.Errorf("times %v", results.MS)
	}
	d.fails(2, "levelset", "bench", "levelsets")
}
