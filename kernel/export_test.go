package kernel

import (
	"github.com/gopherscope/gopherscope/kernel/internal/engine/bytecode"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/ixgo"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/yaegi"
)

// The parts that the engines are made of. Each runs all of a cell, with no other to fall back on.
const (
	BytecodeAlone Engine = "bytecode alone"
	IxgoAlone     Engine = "ixgo alone"
	YaegiAlone    Engine = "yaegi alone"
)

func init() {
	engines[BytecodeAlone], engines[IxgoAlone], engines[YaegiAlone] = bytecode.Compile, ixgo.Compile, yaegi.Compile
}
