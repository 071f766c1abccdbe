package phantom_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleMouse() {
	labels := phantom.Mouse(phantom.MouseOptions{Spacing: 0.5})
	fmt.Println(labels.Data.Shape(), labels.Data.Max().Item())
	// Output: [92 44 52] 6
}

func TestTheMouseHasAHeartOfTheRightSize(t *testing.T) {
	labels := phantom.Mouse(phantom.MouseOptions{})
	got, want := labels.Data.Equal(4).Sum().Item()*labels.VoxelVolume(), 4*math.Pi/3*2.8*2.8*3.5
	if math.Abs(got/want-1) > 0.01 {
		t.Errorf("the heart has %g mm³, want %g", got, want)
	}
}
