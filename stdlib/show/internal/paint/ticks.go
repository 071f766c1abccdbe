package paint

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// Ticks returns round values from low to high, with their labels. Minor ticks have none.
func Ticks(low, high float64, log bool) (ticks []plot.Tick) {
	if log && high >= 10*low {
		return logTicks(low, high)
	}
	rough := high/6 - low/6
	exponent := int(math.Floor(math.Log10(rough)))
	step := math.Pow10(exponent)
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough*0.85 || factor == 10 {
			step *= factor
			break
		}
	}
	digits := int(math.Floor(math.Log10(max(-low, high)))) - exponent + 1
	for i := range 12 {
		value := (math.Ceil(low/step-1e-9) + float64(i)) * step
		if !(value <= high+1e-9*step) {
			break
		}
		ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: Number(value, digits)})
	}
	return ticks
}

func logTicks(low, high float64) (ticks []plot.Tick) {
	first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
	every := 1 + (last-first)/9
	for exponent := first; exponent <= last; exponent++ {
		for digit := 1; digit < 10 && (digit == 1 || every == 1); digit++ {
			value := float64(digit) * math.Pow10(exponent)
			if value < low*(1-1e-9) || value > high*(1+1e-9) {
				continue
			}
			tick := plot.Tick{Value: min(max(value, low), high)}
			if digit == 1 && exponent%every == 0 || (digit == 2 || digit == 5) && high < 100*low {
				tick.Label = Number(value, 1)
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// Number writes x to so many significant digits, with an exponent only if it is very large or small.
func Number(x float64, digits int) string {
	text := strconv.FormatFloat(x, 'e', min(max(digits, 1), 17)-1, 64)
	rounded, _ := strconv.ParseFloat(text, 64)
	switch size := math.Abs(rounded); {
	case size == 0:
		return "0"
	case size >= 1e-3 && size < 1e6:
		text = strconv.FormatFloat(rounded, 'f', -1, 64)
	default:
		text = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(rounded, 'e', -1, 64))
	}
	return strings.ReplaceAll(text, "-", "−")
}
