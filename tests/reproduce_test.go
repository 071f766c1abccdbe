package tests

import (
	"fmt"
	"html"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/notebooks"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestReproduceShowsEveryClaimOfEveryPaper(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("levelset", "a file that has a notebook's name")
	d.write("data/volumes/thorax_ct_256.nii.gz", "not a scan")
	flags := []string{"reproduce", "--quick", "--device", "cpu", "-o", "site"}

	d.fails(1, "levelset failed", append(flags, "--data", "data")...)
	contains(t, d.read("site/index.html"), "The run of levelset failed", "thorax_ct_256.nii.gz", "The data folder has no mesh/digimouse_labels.mat")

	contains(t, d.gopherscope(append(flags, "levelset")...), "Smaller than the paper: the phantom has 32³ voxels")
	page := d.read("site/index.html")
	sections := strings.Split(html.UnescapeString(page), "<section ")[1:]
	for _, file := range notebooks.Paths() {
		if path.Dir(file) != "papers" {
			continue
		}
		name, section := notebooks.Name(file), ""
		for _, s := range sections {
			if strings.HasPrefix(s, `id="`+name+`"`) {
				section = s
			}
		}
		var r results
		d.readJSON("site/"+name+".results.json", &r)
		contains(t, section, `src="data:image/png;base64,iVBOR`, `data-verdict="not testable"`)
		if r.Error != "" || len(r.Claims) == 0 || strings.Count(section, "data-verdict") != len(r.Claims) {
			t.Errorf("%s has %d claims, %d on the page, and the error %q", name, len(r.Claims), strings.Count(section, "data-verdict"), r.Error)
		}
		for _, c := range r.Claims {
			figure := func(key string) string {
				if x, ok := c[key].(float64); ok {
					return output.Figure(&x)
				}
				return "none"
			}
			contains(t, section, fmt.Sprintf(`<td>%s<br><small>%s</small></td><td class="figure">%s</td><td class="figure">%s</td>`+"\n"+
				`<td><span class="verdict" data-verdict="%s">`, c["name"], c["note"], figure("paper"), figure("ours"), c["verdict"]))
		}
	}
	for _, link := range regexp.MustCompile(`href="([^"#:]+)"`).FindAllStringSubmatch(page, -1) {
		if !d.exists("site/" + link[1]) {
			t.Errorf("the link %s leads nowhere", link[1])
		}
	}
	if strings.Contains(page, `class="failure"`) {
		t.Error("the page still tells of a failure")
	}
	t.Run("on a telephone", func(t *testing.T) {
		b := newBrowser(&desk{t, d.dir, d.env})
		for _, name := range []string{"index", "spn"} {
			b.open("file://" + d.path("site/"+name+".html"))
			b.checkNarrow("reproduce-" + name)
			b.until(`[...document.querySelectorAll(".claims td:first-child")].every(cell => cell.offsetWidth > 300)`)
		}
	})
}

func TestReproduceRunsARecipeOnPublicData(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	must(t, os.Symlink(path.Dir(testenv.Data(t, "ultrasound")), d.path("data")))
	d.gopherscope("reproduce", "arfi", "--quick", "--data", "data")
	contains(t, d.read("reproduction/index.html"), `href="arfi.data.html"`, "Palmeri")
	var r results
	d.readJSON("reproduction/arfi.data.results.json", &r)
	near(t, "the speed", []any{r.Values["shear_speed"]}, 0.05*1.857, 1.857)
}

func TestReproduceRefusesMistakesBeforeItRuns(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("file", "")
	d.env = append(d.env, "CUDA_VISIBLE_DEVICES=")
	for args, cause := range map[string]string{
		"levelsets": "levelset, spn", "--full --quick": "exclude", "--data absent": "volumes/thorax_ct_256.nii.gz",
		"-o file": "not a directory", "--device cuda": "cuda",
	} {
		d.fails(2, cause, append([]string{"reproduce"}, strings.Fields(args)...)...)
	}
	if d.exists("reproduction") {
		t.Error("a refused command has left files")
	}
}
