package tests

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestPageInABrowser(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	b := newBrowser(d)
	const awkward = `</script><script>window.broken = true</script>`
	d.writeNotebook("in.ipynb",
		"# Light in tissue\n\nThe fluence $\\phi$ falls with $\\mu_\\text{eff} = \\sqrt{3\\mu_a(\\mu_a + \\mu_s')}$, in `1/mm`:\n\n"+
			"$$-\\nabla \\cdot \\left( \\frac{1}{3\\mu_t} \\nabla\\phi \\right) + \\mu_a \\phi = \\sum_{i=1}^N q_i\\, \\delta(\\mathbf{x} - \\mathbf{x}_i)$$\n\n"+
			"\\begin{align} H(x) &= \\begin{cases} 1 & x \\ge 0 \\\\ 0 & \\text{otherwise} \\end{cases} \\\\ "+
			"E &= \\int_\\Omega |\\nabla u|^2 \\log \\hat u \\, dx \\end{align}\n\n"+
			"## Tissues\n\n| Tissue | $\\mu_a$ |\n|---|--:|\n| liver | 0.035 |\n| lung | 0.019 |",
		parametersMark+`title := "" // shown below`,
		"fmt.Println(title)\nlog.Print(\"a warning\")\nreport.Value(title, []float64{0.0454, 0.0566})",
		"picture := image.NewGray(image.Rect(0, 0, 256, 40))\nfor i := range picture.Pix {\n\tpicture.Pix[i] = uint8(i)\n}\npicture",
		`display.JavaScript("element.textContent = 'ran ' + '</script>'.length")`,
		`report.Claim("error of SP3", 0.0114, 0.0105, report.Accuracy, "Table 2.")
report.Claim(title, 30, 0.8, report.SpeedUp, "")
report.Claim("time on the GPU (s)", 12, 0, report.NotTestable, "This machine has no GPU.")`)
	d.gopherscope("run", "in.ipynb", "-p", "title="+awkward, "--html", "out.html")

	b.do(chromedp.Navigate("file://" + d.path("out.html")))
	b.sees("pre.stdout", awkward)
	b.sees("#claims", awkward)
	b.sees("#provenance", awkward)
	b.sees(".outputs div", "ran 9")
	b.until(`document.title == "Light in tissue" && !window.broken && document.querySelector(".outputs img").naturalWidth == 256`)
	b.until(`(([above, below]) => above.getBoundingClientRect().bottom < below.getBoundingClientRect().top)(document.querySelector("mfrac").children)`)
	b.screenshot("page-light")

	b.until(`document.querySelector(".code .keyword").checkVisibility()`)
	b.do(chromedp.Click(chromedp.CSS("#show-code")))
	b.until(`!document.querySelector(".code .keyword").checkVisibility() && document.querySelector(".outputs img").checkVisibility()`)
	b.prefer("dark")
	b.screenshot("page-dark")
	b.checkQuiet()
}
