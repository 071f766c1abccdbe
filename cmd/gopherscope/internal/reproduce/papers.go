package reproduce

import (
	"path"
	"slices"

	"github.com/gopherscope/gopherscope/kernel/runner"
	"github.com/gopherscope/gopherscope/notebooks"
)

// A dataSet is the public data that a paper's method is tried on. docs/data.md says where each comes from.
type dataSet struct {
	path       string // in the data folder; it becomes the parameter "input"
	credit     string
	recipe     string // runs on it after the paper's notebook, if that takes no input
	parameters []runner.Parameter
}

// A paper is what the site says of one, besides what its notebook records.
type paper struct {
	name, citation string
	data           dataSet
}

var known = []paper{
	{"levelset", "“Multi-domain, Higher Order Level Set Scheme for 3D Image Segmentation on the GPU”", dataSet{
		path: "volumes/thorax_ct_256.nii.gz", credit: "a chest CT from COVID-CT-MD (Afshar et al. 2021)",
	}},
	{"spn", "Ren et al., “GPU accelerated simplified harmonic spherical approximation equations for three-dimensional optical imaging”, 2016", dataSet{
		path: "mesh/digimouse_labels.mat", credit: "the Digimouse atlas (Dogdas et al. 2007)",
	}},
	{"arfi", "Wang et al., “Scanning-mode 2D Acoustic Radiation Force Impulse (s2D-ARFI) Imaging Based on GPU Acceleration”, 2014", dataSet{
		path: "ultrasound/duke_fem_10kPa_pml.mat", credit: "Palmeri's finite-element shear wave, whose true speed is 1.857 m/s",
		recipe: "shear-speed", parameters: []runner.Parameter{{Name: "variable", Value: "arfidata"}, {Name: "dx", Value: "0.2"}, {Name: "dt", Value: "0.5"}},
	}},
	{"framefilter", "Karri et al., “Effective and Accelerated Informative Frame Filtering in Colonoscopy Videos Using Graphics Processing Unit”, 2011", dataSet{
		path: "endoscopy/nerthus", credit: "colonoscopy frames from Nerthus (Pogorelov et al. 2017)",
	}},
	{"saliency", "Akamine et al., “Fully automatic extraction of salient objects in near real-time”, 2010", dataSet{
		path: "video", credit: "clips and masks from DAVIS 2016 (Perazzi et al. 2016)",
	}},
}

// papers returns one paper for each notebook in notebooks/papers: the known ones first.
func papers() (list []paper) {
	for _, p := range known {
		if _, ok := notebooks.Find(p.notebook()); ok {
			list = append(list, p)
		}
	}
	for _, file := range notebooks.Paths() {
		if path.Dir(file) == "papers" && !slices.ContainsFunc(list, func(p paper) bool { return p.notebook() == file }) {
			list = append(list, paper{name: notebooks.Name(file)})
		}
	}
	return list
}

func (p paper) notebook() string { return "papers/" + p.name + ".ipynb" }
