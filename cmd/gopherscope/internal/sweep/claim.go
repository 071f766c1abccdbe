package sweep

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
)

// RunFlag is the flag that tells "gopherscope run" the folder of the run that it does.
const RunFlag = "sweep-run"

const (
	claimsFolder = "claims"  // in the sweep's: a file for each output outside the runs' folders, which names its run
	claimsEnding = ".claims" // of a run's list of those outputs, each ended by a zero byte
)

// An Owner is a run, known by its folder, as the writer of files. All in that folder is its own. Any other file belongs to
// the first run that asks for it, so runs on any machines never share an output.
type Owner string

func (o Owner) list() string { return filepath.Join(string(o), runStem+claimsEnding) }

// within returns the name of a place inside a folder.
func within(folder, place string) (name string, ok bool) {
	return strings.CutPrefix(place, ledger.Place(folder)+"/")
}

// Claim makes a file the run's own. It refuses one of another run, and one that the sweep did not make.
func (o Owner) Claim(path string) error { return o.claim(path, false) }

func (o Owner) claim(path string, adopt bool) error {
	place, runs := ledger.Place(path), filepath.Dir(string(o))
	if _, own := within(string(o), place); own || atomicfile.IsStream(path) {
		return nil
	}
	advice := fmt.Sprintf("give each run its own, as in %s/%s", RunMark, filepath.Base(path))
	if _, others := within(runs, place); others {
		return fmt.Errorf("it is among the folders of the sweep's other runs; %s", advice)
	}
	dir := filepath.Join(filepath.Dir(runs), claimsFolder)
	ticket := filepath.Join(dir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(place))))
	holder, err := os.ReadFile(ticket)
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if err == nil {
		if _, err := os.Stat(filepath.Join(runs, string(holder))); string(holder) == filepath.Base(string(o)) {
			return o.remember(place)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("it is an output of the run %s; %s", holder, advice)
		}
		flags = os.O_WRONLY | os.O_TRUNC // its run has been deleted
	} else if info, err := os.Stat(place); err == nil && info.Size() > 0 && !adopt {
		return fmt.Errorf("it exists, and this sweep did not make it; move it, or %s", advice)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(ticket, flags, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("it is an output of another run; %s", advice)
	} else if err != nil {
		return err
	}
	_, err = f.WriteString(filepath.Base(string(o)))
	return errors.Join(err, f.Close(), o.remember(place))
}

func (o Owner) remember(place string) error {
	f, err := os.OpenFile(o.list(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(place + "\x00")
	return errors.Join(err, f.Close())
}

// claimed returns the files outside its folder that the run has asked for, and forgets them.
func (o Owner) claimed() []string {
	text, _ := os.ReadFile(o.list()) // most runs have none
	_ = os.Remove(o.list())
	return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == 0 })))
}

// checkFolder refuses a folder in which one of the sweep's own names is taken by a file that no sweep made.
func (p *Plan) checkFolder() error {
	for name, mark := range map[string]string{
		tableFile: strings.Join(ownColumns, ",") + "\n", pageFile: "<title>" + titleStart, filepath.Join("slurm", scriptFile): TaskCommand,
	} {
		path := filepath.Join(p.Dir, name)
		if text, _ := os.ReadFile(path); len(text) > 0 && !strings.Contains(string(text), mark) {
			return fmt.Errorf("%s is not as a sweep wrote it, and would be replaced; move it, or choose another folder with -o", path)
		}
	}
	return nil
}
