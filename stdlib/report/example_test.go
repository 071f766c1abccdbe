package report_test

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/stdlib/report"
)

func ExampleValue() {
	report.Value("lung volume (ml)", 4210.5)
	report.Value("means", []float64{-990, -80, 45})
	// Output:
}

func ExampleClaim() {
	measured := 0.0105
	report.Claim("error of SP3", 0.0114, measured, report.Accuracy, "Table 2, first row.")
	report.Claim("time on the GPU (s)", 12, 0, report.NotTestable, "This machine has no GPU.")
	// Output:
}

func ExampleCheck() {
	fmt.Println(report.Check("error", 0.02, 0, 0.05))
	fmt.Println(report.Check("error", math.NaN(), 0, 0.05))
	// Output:
	// <nil>
	// report: error is NaN, and should be from 0 to 0.05
}
