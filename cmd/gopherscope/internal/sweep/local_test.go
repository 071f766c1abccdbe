package sweep

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyWhatCUDAWouldUseCountsAsAGPU(t *testing.T) {
	for list, want := range map[string]string{
		"": "", "NoDevFiles": "", "-1": "", "none": "", "0, 2": "0 2", "1,-1,2": "1", "GPU-8f6c,MIG-GPU-8f6c/1/0": "GPU-8f6c MIG-GPU-8f6c/1/0",
	} {
		t.Setenv("CUDA_VISIBLE_DEVICES", list)
		if got := strings.Join(GPUs(t.Context()), " "); got != want {
			t.Errorf("%q gives %q, want %q", list, got, want)
		}
	}
}

func TestMIGInstancesStandForTheirGPU(t *testing.T) {
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte(`#!/bin/sh
[ "$1" = -L ] && echo 'GPU 0: NVIDIA A100 (UUID: GPU-aa)
GPU 1: NVIDIA A100 (UUID: GPU-bb)
  MIG 3g.20gb     Device  0: (UUID: MIG-b0)
  MIG 3g.20gb     Device  1: (UUID: MIG-b1)
GPU 2: NVIDIA A100 (UUID: GPU-cc)'
`), 0o755)
	t.Setenv("PATH", dir)
	t.Setenv("CUDA_VISIBLE_DEVICES", "") // so that it is restored
	if err != nil || os.Unsetenv("CUDA_VISIBLE_DEVICES") != nil {
		t.Fatal(err)
	}
	if got := strings.Join(GPUs(t.Context()), " "); got != "GPU-aa MIG-b0 MIG-b1 GPU-cc" {
		t.Error(got)
	}
}
