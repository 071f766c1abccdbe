package tests

import (
	"path/filepath"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestFilesAsOtherProgramsSaveThemGiveTheRightAnswers(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.useFFmpeg()
	d.python(filepath.Join(testenv.Root(), "tests", "python", "files.py"), program(t))
}
