package sweep

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gopherscope/gopherscope/notebooks"
)

// A record of format 1 lists no outputs, and knows a built-in notebook by the hash of the code that it had then.
var builtInByHash = map[string]string{
	"b34280a1165a727af60988fd1578fae4901e9d7f031132f427c7eb7d9f3196a8": "arfi",
	"6be6d654da5e320030ec4f058df62bd8746eda2273bd5028310a0a90e97c5e23": "cut-video",
	"343a3651428a982e92b9fcd0e976b145659a511c5c4402b9d2b0ad530f992860": "filter-frames",
	"967c9df9520d31668b370a8417f862abcee9c4a1016125c6bb170e33f0df5391": "framefilter",
	"1114f90907ba538c615e2fac9b992523e9d8bdc04ea1d05b642b66195ca59733": "kernels",
	"565e73870dcbc24266b4f68689d2c4733535cf55ffd2ea76857065a2a972cbf3": "levelset",
	"663e4fc96a5c70784d091b5462cfd6f34f6368108c7d8fda174c3f58dbdc7d0b": "light-in-mesh",
	"b989648ec33479ce8df3ace55030bf04c86fc07fd511dc747cf7a4d056146724": "saliency",
	"93f4bae775442e0cc668e1414450fbff5750d90f71e4921f68c3ae947314e9e1": "segment-volume",
	"fdb2cfc357d19bbd2bc6f55ae1ec67db7adef4d82ef705f9aff0b57cb96da1e0": "shear-speed",
	"0f25e4b89e8f343dfd6d6c175d902161dec7b7c7a892fa5cb99a5c9d0ce9266c": "spn",
	"96d831018741ab65943b0cef2df00b23203325a2fb295a6760225d6da971e1b9": "tour",
}

// migrate brings a record of format 1 up to date, but for its number. Of its outputs, only the parameter of that name is certain.
func (p *Plan) migrate(r Run, rec *record) {
	if name, ok := builtInByHash[rec.Code]; ok && p.Code == notebooks.Scheme+name {
		rec.Code = p.Code
	}
	for _, output := range p.outputs(r) {
		if output.Name == "output" {
			rec.Outputs = append(rec.Outputs, strconv.Quote(p.absolute(output.Value)))
		}
	}
}

// adopt gives a run of format 1, which is about to be done again, the files that it made without a claim: those that were
// written while it ran, and that its parameters name, or that differ from those only in the extension, as data files do.
func (p *Plan) adopt(r Run) {
	rec, ok := p.read(r)
	written, err := os.Stat(p.stem(r) + recordEnding)
	if !ok || err != nil || rec.Format >= recordFormat {
		return
	}
	const slack = 100 * time.Millisecond
	from, to := written.ModTime().Add(-slack-time.Duration(rec.Seconds*float64(time.Second))), written.ModTime()
	if rec.State == missing { // it was killed, and its record is that of its start
		to = time.Now()
	}
	for _, output := range p.outputs(r) {
		path := p.absolute(output.Value)
		stem := path[:len(path)-len(filepath.Ext(path))]
		for _, root := range []string{path, stem + ".raw", stem + ".img"} {
			_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
				if info, err := os.Stat(name); err == nil && !info.IsDir() && !info.ModTime().Before(from) && !info.ModTime().After(to) {
					_ = Owner(p.folder(r)).claim(name, true) // the run says so if it needs a file that is another's
				}
				return nil
			})
		}
	}
}
