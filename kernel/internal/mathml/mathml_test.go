package mathml

import (
	"encoding/xml"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// outline writes MathML as nested lists, less its attributes and plain rows.
func outline(markup string) string {
	markup = regexp.MustCompile(`</?(math|mrow|mspace|mtd)\b[^>]*>|<(mi|mo|mn|mtext)\b[^>]*>`).ReplaceAllString(markup, "")
	markup = regexp.MustCompile(`</(mi|mo|mn|mtext)>`).ReplaceAllString(markup, " ")
	markup = regexp.MustCompile(`</\w+>`).ReplaceAllString(markup, "] ")
	markup = regexp.MustCompile(`<m(\w+)[^>]*>`).ReplaceAllString(markup, "$1[")
	return strings.TrimSpace(strings.ReplaceAll(markup, " ]", "]"))
}

func TestFormulas(t *testing.T) {
	for tex, want := range map[string]string{
		`x^23.5 - \mu_a`:                    `sup[x 2] 3.5 − sub[μ a]`,
		`\mu_s'`:                            `subsup[μ s ′]`,
		`x^a_b`:                             `subsup[x b a]`,
		`\frac12 < \frac{a+b}{\sqrt[3]{c}}`: `frac[1 2] &lt; frac[a + b root[c 3]]`,
		`\sum_{i=1}^N \int_\Omega`:          `underover[∑ i = 1 N] sub[∫ Ω]`,
		`\left\| \hat u \right.`:            `‖ over[u ˆ]`,
		`\mathbb{R}^3 \mathcal{A} \log x`:   `sup[ℝ 3] 𝒜 log x`,
		`\text{<b> x}`:                      "&lt;b&gt;\u00a0x",
		`\begin{cases} 1 & x>0 \\ 0 & y \\ \end{cases}`: `{ table[tr[1 x &gt; 0] tr[0 y]]`,
	} {
		if markup, err := Convert(tex, false); err != nil || outline(markup) != want {
			t.Errorf("%s gave %s, %v; want %s", tex, outline(markup), err, want)
		}
	}
}

func TestWhatCannotBeDrawnIsRefused(t *testing.T) {
	for _, tex := range []string{`\unknown`, `\frac{a}`, `{a`, `a}`, `\left( a`, `\begin{tikz}\end{tikz}`, `\begin{matrix}a\end{cases}`, `x^`, strings.Repeat("{", 1e5)} {
		if markup, err := Convert(tex, true); err == nil {
			t.Errorf("%.20s gave %s", tex, markup)
		}
	}
}

func TestAnyInputGivesAnErrorOrWellFormedMarkup(t *testing.T) {
	pieces := strings.Fields(`{ } ^ _ & \\ \ x 1 . < " ' [ ] ( é \frac \sqrt \left \right \text \mathbf \begin{cases} \end{cases} \hat \sum`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var tex string
		for range random.IntN(8) {
			tex += pieces[random.IntN(len(pieces))] + " "[:random.IntN(2)]
		}
		if markup, err := Convert(tex, false); err == nil && xml.Unmarshal([]byte(markup), new(struct{})) != nil {
			t.Fatalf("%s gave %s", tex, markup)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(`\sum_{i=1}^n \frac{\hat x_i'}{\sqrt[3]{\mathbf y}} \left( \begin{cases} 1.5 & \text{if } a < b \\ 0 \end{cases} \right]`)
	f.Fuzz(func(t *testing.T, tex string) {
		plain := strings.Map(func(r rune) rune { return min(max(r, ' '), 0xd7ff) }, tex) // XML, unlike HTML, has no room for the rest
		_, _ = Convert(tex, true)
		if markup, err := Convert(plain, false); err == nil && xml.Unmarshal([]byte(markup), new(struct{})) != nil {
			t.Fatalf("%s gave %s", plain, markup)
		}
	})
}
