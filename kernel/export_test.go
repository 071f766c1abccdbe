package kernel

import (
	"math"

	"github.com/gopherscope/gopherscope/kernel/internal/engine/bytecode"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/ixgo"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/yaegi"
)

// The parts that the engines are made of. Each runs all of a cell, with no other to fall back on.
const (
	Interpreted Engine = "bytecode interpreted"
	Translated  Engine = "bytecode translated"
	IxgoAlone   Engine = "ixgo alone"
	YaegiAlone  Engine = "yaegi alone"
)

func init() {
	engines[Interpreted], engines[Translated] = bytecode.TranslatingAfter(math.MaxInt64), bytecode.TranslatingAfter(0)
	engines[IxgoAlone], engines[YaegiAlone] = ixgo.Compile, yaegi.Compile
}
