package tests

import (
	"os"
	"strings"
	"testing"
)

func TestASweepsRunsShareNoOutputAndReplaceNothingElse(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("in.ipynb", parametersMark+`n := 1; to := ""; output := ""`, `volume.Write(to, volume.New(gpu.Full(gpu.Uint8, float64(n), 1, 1)))`)
	sweep := func(args string) []string { return strings.Fields("sweep in.ipynb -j 1 --device cpu " + args) }
	d.fails(2, "several runs would write", sweep("-g output=a.csv,./a.csv")...)
	d.fails(2, "keeps a file {run}/run.png itself", sweep("-p output={run}/run.png")...)

	d.fails(1, "it is an output of the run n_1", sweep("-g n=1,2 -p to=shared.csv")...)
	equal(t, "the first run's file", d.read("shared.csv"), "1\n")
	must(t, os.Remove(d.path("shared.csv")))
	d.fails(1, "shared.csv is gone", sweep("-p n=1 -p to=shared.csv --gather")...)
	contains(t, d.gopherscope(sweep("-p n=1 -p to=shared.csv")...), "1 to run")

	for _, name := range []string{"mine.csv", "used/results.csv", "shown/index.html"} {
		d.write(name, "mine")
	}
	d.fails(1, "this sweep did not make it", sweep("-p to=mine.csv")...)
	d.fails(1, "this sweep did not make it", sweep("-p to={run}/a.csv -p output=mine.csv")...)
	d.fails(1, "results.csv is not as a sweep wrote it", sweep("-p to={run}/a.csv -o used")...)
	d.fails(1, "index.html is not as a sweep wrote it", sweep("-p to={run}/a.csv -o shown")...)
	d.fails(2, "index.html is not from an earlier reproduction", "reproduce", "-o", "shown")
	equal(t, "the user's files", d.read("mine.csv")+d.read("used/results.csv")+d.read("shown/index.html"), "mineminemine")

	pairs := sweep("-g n=1,2 -p to={run}/a.mhd -o pairs")
	d.gopherscope(pairs...)
	must(t, os.Remove(d.path("pairs/"+strings.Split(d.column("pairs", "run"), "|")[1]+"/a.raw")))
	contains(t, d.gopherscope(pairs...), "1 to run, 1 done before")
}

// The files are those that format 1 left for this command, without the provenance and the pages.
func TestASweepOfFormat1Resumes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const (
		run    = "sweep/runs/quick_true-38dc96da845d/"
		status = `{"state": "done", "seconds": 0.356, "code": "fdb2cfc357d19bbd2bc6f55ae1ec67db7adef4d82ef705f9aff0b57cb96da1e0"}`
	)
	d.write(run+"run.status.json", status)
	d.write(run+"run.results.json", `{"format": 1, "values": {"shear_speed": 1.877804160118103}, "claims": []}`)
	d.write(run+"speeds.csv", "depth\n")
	d.write("sweep/results.csv", "quick,output,shear_speed,status,error,seconds,run\n")
	sweep := strings.Fields("sweep shear-speed -p quick=true -p output={run}/speeds.csv --device cpu")
	contains(t, d.gopherscope(sweep...), "0 to run, 1 done before")
	equal(t, "the speed", d.column("sweep", "shear_speed"), "1.877804160118103")
	d.fails(1, "the notebook has changed", strings.Fields("sweep cut-video -p quick=true -p output={run}/speeds.csv --gather")...)
	must(t, os.Remove(d.path(run+"speeds.csv")))
	contains(t, d.gopherscope(sweep...), "1 to run, 0 done before")

	// A run that is done again may replace the output that it made outside its folder.
	outside := strings.Fields("sweep shear-speed -p quick=true -p output=speeds.csv --device cpu -o outside")
	d.gopherscope(outside...)
	must(t, os.RemoveAll(d.path("outside/claims")))
	d.write("speeds.csv", "depth\n")
	d.write("outside/"+d.column("outside", "run")+"/run.status.json", strings.Replace(strings.Replace(status, "done", "failed", 1), "0.356", "60", 1))
	d.gopherscope(outside...)
	contains(t, d.read("speeds.csv"), "speed (m/s)")
}

func TestASweepSeesAChangeInAPackageOfOnesOwn(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("go.mod", "module lab\n")
	d.writeNotebook("in.ipynb", parametersMark+"n := 0", `import "lab/model"`, `report.Value("gain", model.Gain*n)`)
	for _, gain := range []string{"2", "30"} {
		d.write("model/model.go", "package model\n\nconst Gain = "+gain+"\n")
		d.gopherscope("sweep", "in.ipynb", "-p", "n=1", "--device", "cpu")
		equal(t, "the gain", d.column("sweep", "gain"), gain)
	}
}
