package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/kernel/runner"
)

// recipeRuns are a recipe, its input among the public data or "" for its phantom, and its other parameters.
var recipeRuns = [][3]string{
	{"segment-volume", "volumes/thorax_ct_256.nii.gz", "classes=4 output=classes.nii.gz"},
	{"segment-organ", "volumes/thorax_ct_256.nii.gz", "seeds=seeds.csv output=lungs.nii.gz"},
	{"measure-labels", "volumes/abdomen_ct_3mm_labels.nii.gz", "output=organs.csv"},
	{"light-in-mesh", "mesh/head_atlas.mat", "output=light.vtu"},
	{"find-source", "", "output=source.vtu"},
	{"shear-speed", "ultrasound/duke_fem_10kPa_pml.mat", "variable=arfidata dx=0.2 dt=0.5 output=speeds.csv"},
	{"beamform", "ultrasound/PWI_disk.mat", "output=envelope.nii"},
	{"filter-frames", "endoscopy/nerthus", "output=frames.csv"},
	{"cut-video", "video/horsejump-high/frames", "output=masks"},
}

// recipesWorkload times whole processes, from the input's file to the output's, the page and the executed notebook.
func recipesWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	folder, err := os.MkdirTemp("", "gopherscope-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, "seeds.csv"), []byte("label,z,y,x\n1,80,130,75\n1,70,140,185\n"), 0o600); err != nil {
		return err
	}
	for _, run := range recipeRuns {
		j := job.Job{Notebook: run[0], Flags: []string{"--device", d.Kind()}, Dir: folder, Stem: filepath.Join(folder, run[0])}
		if run[1] != "" {
			input, found := publicData(run[1])
			if !found {
				continue
			}
			j.Parameters = []runner.Parameter{{Name: "input", Value: input}}
		}
		for parameter := range strings.FieldsSeq(run[2]) {
			name, value, _ := strings.Cut(parameter, "=")
			j.Parameters = append(j.Parameters, runner.Parameter{Name: name, Value: value})
		}
		if err := report.time(d, j.Notebook, 3, func() (*gpu.Array, error) { return nil, j.Run(ctx) }, nil); err != nil {
			return fmt.Errorf("%s: %w", j.Notebook, err)
		}
	}
	return nil
}
