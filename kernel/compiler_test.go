package kernel_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the generated programs")
	programs = flag.Int("programs", 20, "how many programs to generate")
)

// compiled returns what a program prints when the Go compiler builds it.
func compiled(t *testing.T, source string) string {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	command := exec.Command("go", "run", path)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return string(out)
}

func TestGeneratedPrograms(t *testing.T) {
	const separator = "----\n"
	source := `package main; import ("fmt"; "math"; "slices"); var _, _ = math.Pi, slices.Clone[[]int]` + "\n"
	notebooks := make([]notebook, *programs)
	for i := range notebooks {
		declarations, variables, statements := generate(*seed, i)
		source += fmt.Sprintf("%s\n%s\nfunc init() {\ndefer fmt.Print(%q)\n%s}\n", strings.Join(declarations, "\n"), variables, separator, statements)
		notebooks[i].Cells = append(append([]string{declarations[0], variables}, declarations[1:]...), statements)
	}
	printed := strings.Split(compiled(t, source+"func main() {}"), separator)
	eachPart(t, func(t *testing.T, engine kernel.Engine) {
		for i, n := range notebooks {
			n.Stdout = printed[i]
			if !t.Run(fmt.Sprint(i), func(t *testing.T) { n.check(t, engine) }) {
				t.Fatal(strings.Join(n.Cells, "\n"))
			}
		}
	})
}

// Each program is pasted into a cell whole.
func TestPrograms(t *testing.T) {
	paths, _ := filepath.Glob("testdata/programs/*.go")
	if len(paths) == 0 {
		t.Fatal("no programs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			eachPart(t, notebook{Cells: []string{string(source)}, Stdout: compiled(t, string(source))}.check)
		})
	}
}
