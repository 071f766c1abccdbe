package framefilter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Metrics compare verdicts with labels. Informative is the positive class. A ratio of no frames is NaN.
type Metrics struct {
	TruePositives, FalsePositives, TrueNegatives, FalseNegatives int

	Precision   float64 // of the frames kept, the share that is informative
	Sensitivity float64 // of the informative frames, the share that is kept
	Specificity float64 // of the others, the share that is dropped
	Accuracy    float64 // of all frames, the share with the right verdict
}

// String returns the four ratios on one line.
func (m Metrics) String() string {
	return fmt.Sprintf("precision %.3f, sensitivity %.3f, specificity %.3f, accuracy %.3f", m.Precision, m.Sensitivity, m.Specificity, m.Accuracy)
}

// An ROC curve has a point for each distinct score, from keeping no frame to keeping all.
type ROC struct {
	Thresholds         []float64 // falling from infinity; a frame is kept if its score is no less
	FalsePositiveRates []float64
	TruePositiveRates  []float64
}

// An Evaluation says how well a [Result] agrees with labels.
type Evaluation struct {
	Metrics Metrics // of the Result's own verdicts
	ROC     ROC
	AUC     float64 // the chance that an informative frame scores above another, with ties as half

	// Threshold has the best sum of sensitivity and specificity on the earlier half of each class, and HeldOut scores it on
	// the later halves. The halves are not shuffled, since neighbouring frames are nearly the same.
	// With fewer than two frames in a class, they are NaN.
	Threshold float64
	HeldOut   Metrics
}

// String returns a summary on one line.
func (e *Evaluation) String() string { return fmt.Sprintf("%v, AUC %.3f", e.Metrics, e.AUC) }

// An example is a frame with a label.
type example struct {
	score       float64
	kept, truth bool
}

// Evaluate compares a result with a label for each frame: 1 for informative, 0 for not, and -1 for a frame to leave out.
// [Labels] takes them from a table. Both classes must occur.
func Evaluate(r *Result, labels []int) (*Evaluation, error) {
	if r == nil || len(r.Informative) != len(r.Scores) {
		return nil, errors.New("framefilter: want a Result with a score and a verdict for each frame")
	} else if len(labels) != len(r.Scores) {
		return nil, fmt.Errorf("framefilter: there are %d labels for %d frames", len(labels), len(r.Scores))
	}
	var classes [2][]example
	for i, label := range labels {
		if label < -1 || label > 1 || math.IsNaN(r.Scores[i]) {
			return nil, fmt.Errorf("framefilter: frame %d has the label %d and the score %g; want 1, 0 or -1, and a number", i, label, r.Scores[i])
		} else if label >= 0 {
			classes[label] = append(classes[label], example{r.Scores[i], r.Informative[i], label == 1})
		}
	}
	bad, good := classes[0], classes[1]
	if bad == nil || good == nil {
		return nil, fmt.Errorf("framefilter: %d frames are labelled informative and %d are labelled not; want some of each", len(good), len(bad))
	}
	all := slices.Concat(bad, good)
	e := &Evaluation{Metrics: measure(all), ROC: curveOf(all), Threshold: math.NaN(), HeldOut: measure(nil)}
	e.AUC = e.ROC.area()
	if min(len(bad), len(good)) >= 2 {
		e.Threshold = curveOf(slices.Concat(bad[:len(bad)/2], good[:len(good)/2])).best()
		later := slices.Concat(bad[len(bad)/2:], good[len(good)/2:])
		for i := range later {
			later[i].kept = later[i].score >= e.Threshold
		}
		e.HeldOut = measure(later)
	}
	return e, nil
}

func measure(examples []example) (m Metrics) {
	for _, x := range examples {
		switch {
		case x.kept && x.truth:
			m.TruePositives++
		case x.kept:
			m.FalsePositives++
		case x.truth:
			m.FalseNegatives++
		default:
			m.TrueNegatives++
		}
	}
	share := func(right, wrong int) float64 { return float64(right) / float64(right+wrong) }
	m.Precision, m.Sensitivity = share(m.TruePositives, m.FalsePositives), share(m.TruePositives, m.FalseNegatives)
	m.Specificity, m.Accuracy = share(m.TrueNegatives, m.FalsePositives), share(m.TruePositives+m.TrueNegatives, m.FalsePositives+m.FalseNegatives)
	return m
}

// curveOf sorts the examples.
func curveOf(examples []example) ROC {
	slices.SortFunc(examples, func(a, b example) int { return cmp.Compare(b.score, a.score) })
	c := ROC{[]float64{math.Inf(1)}, []float64{0}, []float64{0}}
	var bad, good float64
	for i, x := range examples {
		if x.truth {
			good++
		} else {
			bad++
		}
		if i+1 == len(examples) || examples[i+1].score != x.score {
			c = ROC{append(c.Thresholds, x.score), append(c.FalsePositiveRates, bad), append(c.TruePositiveRates, good)}
		}
	}
	for i := range c.Thresholds {
		c.FalsePositiveRates[i] /= bad
		c.TruePositiveRates[i] /= good
	}
	return c
}

func (c ROC) area() (sum float64) {
	for i := 1; i < len(c.Thresholds); i++ {
		sum += (c.FalsePositiveRates[i] - c.FalsePositiveRates[i-1]) * (c.TruePositiveRates[i] + c.TruePositiveRates[i-1]) / 2
	}
	return sum
}

// best returns a threshold for the point that is furthest above the diagonal, halfway to the next lower score.
func (c ROC) best() float64 {
	gain := func(i int) float64 { return c.TruePositiveRates[i] - c.FalsePositiveRates[i] }
	best, last := 1, len(c.Thresholds)-1
	for i := 2; i <= last; i++ {
		if gain(i) > gain(best) {
			best = i
		}
	}
	return (c.Thresholds[best] + c.Thresholds[min(best+1, last)]) / 2
}
