package mathml

import "strings"

// pairs reads a list of words as name, value, name, value.
func pairs(list string) map[string]string {
	words, table := strings.Fields(list), map[string]string{}
	for i := 0; i < len(words); i += 2 {
		table[words[i]] = words[i+1]
	}
	return table
}

var (
	// letters are set in italics.
	letters = pairs(`alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ
		lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ
		omega ω ell ℓ hbar ℏ partial ∂ imath ı jmath ȷ`)

	// uprights are symbols that stand like letters.
	uprights = pairs(`Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω nabla ∇ infty ∞
		emptyset ∅ varnothing ∅ Re ℜ Im ℑ top ⊤ bot ⊥ prime ′ degree ° dagger † angle ∠ forall ∀ exists ∃ neg ¬
		dots … ldots … cdots ⋯ vdots ⋮ ddots ⋱ % % $ $ # # & & _ _ backslash \`)

	operators = pairs(`cdot ⋅ times × div ÷ pm ± mp ∓ ast ∗ star ⋆ circ ∘ bullet ∙ otimes ⊗ oplus ⊕ odot ⊙ cap ∩ cup ∪
		setminus ∖ wedge ∧ land ∧ vee ∨ lor ∨ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ ll ≪ gg ≫ lt < gt > approx ≈ sim ∼ simeq ≃
		cong ≅ equiv ≡ propto ∝ lesssim ≲ gtrsim ≳ in ∈ notin ∉ ni ∋ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ perp ⊥
		parallel ∥ mid ∣ colon : to → rightarrow → leftarrow ← gets ← leftrightarrow ↔ Rightarrow ⇒ Leftarrow ⇐
		Leftrightarrow ⇔ implies ⟹ iff ⟺ mapsto ↦ longrightarrow ⟶ uparrow ↑ downarrow ↓ bmod mod`)

	integrals = pairs(`int ∫ iint ∬ iiint ∭ oint ∮`)

	// sums take their limits above and below in a displayed formula.
	sums = pairs(`sum ∑ prod ∏ bigcup ⋃ bigcap ⋂ lim lim min min max max sup sup inf inf argmin argmin argmax argmax`)

	functions = strings.Fields(`sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth exp log ln lg det dim ker arg deg gcd Pr`)

	fences = pairs(`{ { } } lbrace { rbrace } langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉
		vert | lvert | rvert | | ‖ Vert ‖ lVert ‖ rVert ‖`)

	accents     = pairs(`hat ˆ tilde ˜ bar ¯ vec → dot ˙ ddot ¨ check ˇ`)
	wideAccents = pairs(`widehat ˆ widetilde ˜ overline ‾ overrightarrow → overbrace ⏞`)
	underlines  = pairs(`underline _ underbrace ⏟`)

	spaces = map[string]string{",": "0.17em", ":": "0.22em", ";": "0.28em", " ": "0.25em", "!": "0", "quad": "1em", "qquad": "2em"}

	// fonts gives the CSS class of each command that sets its argument's letters in another face.
	fonts = pairs(`mathrm rm mathbf bf boldsymbol bi bm bi mathit it mathsf sf mathtt tt mathbb bb mathcal cal mathscr cal`)

	// ignored commands only adjust sizes or numbering.
	ignored = strings.Fields(`displaystyle textstyle limits nolimits nonumber notag big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr hline`)

	// matrices gives the fences of each environment that has any.
	matrices = map[string][2]string{
		"pmatrix": {"(", ")"}, "bmatrix": {"[", "]"}, "Bmatrix": {"{", "}"}, "vmatrix": {"|", "|"}, "Vmatrix": {"‖", "‖"}, "cases": {"{", ""},
	}

	// Unicode's mathematical alphabets start at these capitals, with gaps for the letters that it already had.
	alphabets = map[string]rune{"bb": '𝔸', "cal": '𝒜'}
	gaps      = pairs(`bbC ℂ bbH ℍ bbN ℕ bbP ℙ bbQ ℚ bbR ℝ bbZ ℤ calB ℬ calE ℰ calF ℱ calH ℋ calI ℐ calL ℒ calM ℳ calR ℛ`)
)
