package jupyter

import (
	"os/exec"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestTheExtensionPassesTheLinter(t *testing.T) {
	cmd := exec.Command(testenv.Tool(t, "biome"), "check", "--error-on-warnings", ".")
	cmd.Dir = "extension"
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
