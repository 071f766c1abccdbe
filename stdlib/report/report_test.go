package report_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/report"
	"github.com/gopherscope/gopherscope/tools/outputtest"
)

type ramp struct{}

func (ramp) Dims() (int, int)    { return 2, 3 }
func (ramp) At(i, j int) float64 { return float64(10*i + j) }

type Inner struct{ Depth float64 }

func TestValue(t *testing.T) {
	sent := outputtest.Record(t)
	nan := math.NaN()
	for i, c := range []struct {
		v    any
		want string
	}{
		{nil, `null`},
		{(*gpu.Array)(nil), `null`},
		{uint64(math.MaxUint64), `18446744073709551615`},
		{float32(0.1), `0.1`},
		{[]float64{1.0 / 3, nan, math.Inf(-1)}, `[0.3333333333333333,null,null]`},
		{[]uint8{1, 2}, `[1,2]`},
		{[]int(nil), `[]`},
		{[]int{7}, `[7]`},
		{complex(1, nan), `[1,null]`},
		{1500 * time.Millisecond, `1.5`},
		{big.NewInt(12), `12`},
		{errors.New("no"), `"no"`},
		{map[int][]any{2: {true, "µ", nan}}, `{"2":[true,"µ",null]}`},
		{&struct {
			Inner
			Mean   float64 `json:"mean,omitempty"`
			Hidden int     `json:"-"`
			secret int
		}{Inner{nan}, 0, 1, 2}, `{"Depth":null,"mean":0}`},
		{ramp{}, `[[0,1,2],[10,11,12]]`},
		{gpu.FromSlice([]float32{2.5}, 1, 1), `2.5`},
		{gpu.FromSlice([]float64{nan}, 1), `null`},
		{gpu.FromSlice([]uint8{1, 2, 3, 4, 5, 6}, 3, 1, 2), `[[[1,2]],[[3,4]],[[5,6]]]`},
		{gpu.Zeros(gpu.Float32, 2, 0), `[[],[]]`},
	} {
		report.Value("x", c.v)
		if got := sent.Displays[i].Data[output.ValueType].(output.Value); got.Name != "x" || string(got.Value) != c.want {
			t.Errorf("%v was recorded as %s = %s, want %s", c.v, got.Name, got.Value, c.want)
		}
	}
}

func TestLongValueIsShownShortAndRecordedWhole(t *testing.T) {
	sent := outputtest.Record(t)
	report.Value("zeros", make([]int, 5000))
	data := sent.Displays[0].Data
	if text := data["text/plain"].(string); len(text) > 300 || !strings.HasPrefix(text, "zeros = [0, 0,") || !strings.HasSuffix(text, "more]") {
		t.Errorf("shown as %q", text)
	}
	if n := strings.Count(string(data[output.ValueType].(output.Value).Value), "0"); n != 5000 {
		t.Errorf("recorded %d items", n)
	}
}

func TestVerdicts(t *testing.T) {
	sent := outputtest.Record(t)
	for i, c := range []struct {
		rule        report.Rule
		paper, ours float64
		want        string
	}{
		{report.Accuracy, 4, 5, "reproduced"},
		{report.Accuracy, -4, -3, "reproduced"},
		{report.Accuracy, 4, 5.01, "differs"},
		{report.Accuracy, 4, 2.99, "differs"},
		{report.Accuracy, 4, math.NaN(), "differs"},
		{report.Time, 2, 2, "reproduced"},
		{report.Time, 2, 2.01, "differs"},
		{report.Time, 2, -1, "differs"},
		{report.SpeedUp, 30, 1.1, "reproduced"},
		{report.SpeedUp, 0.5, 0.9, "reproduced"},
		{report.SpeedUp, 30, 1, "differs"},
		{report.SpeedUp, 30, math.Inf(1), "differs"},
		{report.Trend, -3, -0.01, "reproduced"},
		{report.Trend, -3, 0, "differs"},
		{report.Trend, 0, math.NaN(), "differs"},
		{report.NotTestable, 4, 4, "not testable"},
	} {
		report.Claim("x", c.paper, c.ours, c.rule, "Why.")
		got := sent.Displays[i].Data[output.ClaimType].(output.Claim)
		tested := c.rule != report.NotTestable
		if got.Verdict != c.want || *got.Paper != c.paper || strings.Contains(got.Note, "Rule:") != tested || !tested && got.Ours != nil {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestMistakesPanicWithTheirCause(t *testing.T) {
	cycle := []any{nil}
	cycle[0] = cycle
	for want, record := range map[string]func(){
		"needs a name":      func() { report.Value("", 1) },
		"a func cannot":     func() { report.Value("x", []any{func() {}}) },
		"cycle":             func() { report.Value("x", cycle) },
		"million":           func() { report.Value("x", gpu.Zeros(gpu.Uint8, 1001, 1000)) },
		"to a file":         func() { report.Value("x", make([]byte, 1e6+1)) },
		"no exported field": func() { report.Value("x", struct{ mean float64 }{1}) },
		"unknown rule":      func() { report.Claim("x", 1, 1, 0, "") },
		"figure is NaN":     func() { report.Claim("x", math.NaN(), 1, report.Accuracy, "") },
		"why":               func() { report.Claim("x", 1, 1, report.NotTestable, " ") },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q in it", got, want)
				}
			}()
			record()
		}()
	}
}
