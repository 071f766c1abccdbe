package shell

import (
	"errors"
	"fmt"
	"go/parser"
	"math"
	"slices"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

// %timeit repeats its statement until a run takes leastRun, then makes up to mostRuns such runs within timeitBudget.
const (
	leastRun     = 100 * time.Millisecond
	mostRuns     = 7
	leastRuns    = 3
	timeitBudget = 3 * time.Second
)

// timed runs Go and returns how long it ran, with the work that it queued on the device but without its compilation.
func (c cell) timed(code string, shown bool) (time.Duration, *ipynb.Output, error) {
	c.wait = gpu.Default().Wait
	c.wait() // for earlier work, which is not this code's
	result, value, err := c.execute(code, shown)
	return result.Elapsed, value, err
}

func (c cell) timeOnce(s step, last bool) error {
	if blank(s.text) {
		return errors.New("%time: nothing follows to be timed")
	}
	elapsed, value, err := c.timed(s.code(), last)
	if err != nil {
		return err
	}
	c.printf("Wall time: %s\n", duration(elapsed.Seconds()))
	if value != nil {
		c.show(*value)
	}
	return nil
}

func (c cell) explain(s step) (err error) {
	if blank(s.text) {
		return errors.New("%explain: nothing follows to be explained")
	}
	// The semicolon hides the last value, whose text would take a pass of its own.
	passes := gpu.Explain(func() { _, _, err = c.execute(s.code()+"\n;", false) })
	if err == nil {
		c.printf("%v\n", passes)
	}
	return err
}

func (c cell) timeMany(s step) error {
	if blank(s.text) {
		return errors.New("%timeit: nothing follows to be timed")
	}
	run := func(loops int) (time.Duration, error) {
		loop := step{line: s.line, text: fmt.Sprintf("for range %d { %s\n}", loops, s.text)}
		elapsed, _, err := c.timed(loop.code(), false)
		return elapsed, err
	}
	// The first run also fills caches and pools, so it is not counted.
	elapsed, err := run(1)
	if failure := (*kernel.Error)(nil); errors.As(err, &failure) && failure.Name == "compile error" {
		if _, notExpression := parser.ParseExpr(s.text); notExpression == nil {
			s.text = "_ = " + s.text
			elapsed, err = run(1)
		}
	}
	loops := 1
	for err == nil && elapsed < leastRun {
		loops *= int(min(max(2*leastRun/max(elapsed, 1), 2), 100))
		elapsed, err = run(loops)
	}
	var each []float64
	for start := time.Now(); err == nil && len(each) < mostRuns && (len(each) < leastRuns || time.Since(start) < timeitBudget); {
		elapsed, err = run(loops)
		each = append(each, elapsed.Seconds()/float64(loops))
	}
	if err != nil {
		return err
	}
	mean, deviation := meanAndDeviation(each)
	c.printf("%s ± %s per loop (mean ± standard deviation of %d runs, %d loops each; best %s)\n",
		duration(mean), duration(deviation), len(each), loops, duration(slices.Min(each)))
	return nil
}

func meanAndDeviation(samples []float64) (mean, deviation float64) {
	n := float64(len(samples))
	for _, x := range samples {
		mean += x / n
	}
	for _, x := range samples {
		deviation += (x - mean) * (x - mean) / n
	}
	return mean, math.Sqrt(deviation)
}
