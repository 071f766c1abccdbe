package front

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
)

// This file writes out calls that give arrays to functions of numbers, and volumes to functions of arrays.

// elementwise are the methods of arrays that compute each element from those at its own place.
var elementwise = strings.Fields(`
	Add Sub Mul Div Mod Pow Atan2 Hypot Copysign Minimum Maximum Clamp Neg Abs Sign As Conj Real Imag Angle
	Less LessEqual Greater GreaterEqual Equal NotEqual And Or Not IsNaN IsInf IsFinite Signbit
	BitwiseAnd BitwiseOr BitwiseXor BitwiseAndNot Invert LeftShift RightShift Floor Ceil Round RoundAway Trunc
	Sqrt Cbrt Exp Exp2 Expm1 Log Log2 Log10 Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Erf Erfc Erfinv Gamma`)

// keepGrid are the other methods and functions whose results lie on the grid of their operands.
var keepGrid = strings.Fields(`
	To Compute CumSum gpu.Where gpu.Complex gpu.Map gpu.Stencil gpu.StencilWith
	ndimage.Gaussian ndimage.Separable ndimage.Sobel ndimage.SplineCoefficients ndimage.Median ndimage.Erode ndimage.Dilate
	ndimage.Correlate ndimage.Convolve ndimage.Uniform ndimage.Rank ndimage.Percentile ndimage.GaussianDerivative
	ndimage.GradientMagnitude ndimage.Laplace ndimage.GaussianLaplace ndimage.Open ndimage.Close ndimage.WhiteTopHat
	ndimage.BlackTopHat ndimage.FillHoles ndimage.Distance`)

// otherNames are the methods for the functions of math and cmplx that do not have their names.
var otherNames = map[string]string{"Max": "Maximum", "Min": "Minimum", "Round": "RoundAway", "RoundToEven": "Round", "Phase": "Angle"}

var builtinMethods = map[string]string{"max": "Maximum", "min": "Minimum", "real": "Real", "imag": "Imag"}

func (n *notation) call(e *ast.CallExpr) ast.Node {
	least, most := n.span(e.Args...)
	method, _ := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	if method != nil {
		n.reduceInPlace(e, method)
	}
	var plain *ast.CallExpr
	switch f := callee(n.info, e); {
	case least == unsure:
	case method != nil && n.kind(method.X) >= volume && !n.hasMember(n.kind(method.X), method.Sel.Name):
		plain = n.borrowed(e, method)
	case most < array:
	case f == nil:
		plain = n.builtin(e)
	case f.Pkg() != nil && (f.Pkg().Path() == "math" || f.Pkg().Path() == "math/cmplx"):
		plain = n.mathematical(e, f)
	case f.Pkg() != nil && library.Ours(f.Pkg().Path()):
		plain = n.onVolumes(e, f)
	}
	if plain == nil {
		return nil
	}
	return n.standsFor(e, plain)
}

func (n *notation) builtin(e *ast.CallExpr) *ast.CallExpr {
	id, _ := ast.Unparen(e.Fun).(*ast.Ident)
	f, _ := n.info.Uses[id].(*types.Builtin)
	least, _ := n.span(e.Args...)
	if f == nil || builtinMethods[f.Name()] == "" || least < number {
		return nil
	}
	if name := builtinMethods[f.Name()]; len(e.Args) == 1 && f.Name()[0] == 'm' {
		n.slip(e.Pos(), "the %s of all the elements is written %s.%s()", strings.ToLower(name), n.quote(e.Args[0]), name[:3])
		return nil
	}
	// Numbers come last, so that each step has an array.
	operands := slices.Clone(e.Args)
	if first := slices.IndexFunc(operands, func(x ast.Expr) bool { return n.kind(x) >= array }); first > 1 {
		operands[0], operands[first] = operands[first], operands[0]
	}
	plain := n.method(e.Lparen, builtinMethods[f.Name()], operands[:min(2, len(operands))]...)
	for i := 2; i < len(operands); i++ {
		plain = n.method(e.Lparen, builtinMethods[f.Name()], plain, operands[i])
	}
	return plain
}

func (n *notation) mathematical(e *ast.CallExpr, f *types.Func) *ast.CallExpr {
	name := f.Name()
	if other := otherNames[name]; other != "" {
		name = other
	}
	least, most := n.span(e.Args...)
	if len(e.Args) != f.Signature().Params().Len() || least < number {
		return nil
	} else if slices.Contains(elementwise, name) {
		return n.method(e.Lparen, name, e.Args...)
	}
	args := []ast.Expr{e.Fun}
	for _, arg := range e.Args {
		if at := arg.Pos(); n.kind(arg) == number {
			arg = n.callOf(array, at, n.member(array, at, "Full"), n.member(array, at, "Float64"), n.callOf(number, at, ident(at, "float64"), arg))
		}
		args = append(args, arg)
	}
	if most > array {
		return n.lifted(e.Lparen, n.member(array, e.Lparen, "Map"), args...)
	}
	return n.callOf(array, e.Lparen, n.member(array, e.Pos(), "Map"), args...)
}

// borrowed returns the call of an array's method on a volume or a stream that lacks it.
func (n *notation) borrowed(e *ast.CallExpr, method *ast.SelectorExpr) *ast.CallExpr {
	name, of := method.Sel.Name, n.kind(method.X)
	switch _, most := n.span(e.Args...); {
	case slices.Contains(elementwise, name) || of == volume && slices.Contains(keepGrid, name):
		return n.method(e.Lparen, name, append([]ast.Expr{method.X}, e.Args...)...)
	case of == stream || !n.hasMember(array, name):
		return nil
	case most == volume:
		n.slip(method.Sel.Pos(), alignFirst, name)
		return nil
	}
	plain := n.callOf(unsure, e.Lparen, selector(n.data(method.X), method.Sel.Pos(), name), e.Args...)
	plain.Ellipsis = e.Ellipsis
	return plain
}

const alignFirst = "%s takes arrays, which go by index; for two volumes a and b, give it a.Data and b.AlignTo(a).Data"

// onVolumes returns the call of one of our functions that is given a volume for an array.
func (n *notation) onVolumes(e *ast.CallExpr, f *types.Func) *ast.CallExpr {
	params, given := f.Signature().Params(), []int(nil)
	for i, arg := range e.Args {
		if params.Len() == 0 {
			break
		}
		t := params.At(min(i, params.Len()-1)).Type()
		if slice, ok := t.(*types.Slice); ok && f.Signature().Variadic() && i >= params.Len()-1 {
			t = slice.Elem()
		}
		if kindOfType(t) == array && n.kind(arg) >= volume {
			given = append(given, i)
		}
	}
	name := f.Pkg().Name() + "." + f.Name()
	switch _, most := n.span(e.Args...); {
	case given == nil:
	case most == volume && slices.Contains(keepGrid, name), name == "gpu.Where":
		return n.lifted(e.Lparen, e.Fun, e.Args...)
	case most == stream:
		n.slip(e.Pos(), "%s takes arrays; give it the bricks of a stream with the stream's Map", n.quote(e.Fun))
	case len(given) > 1:
		n.slip(e.Pos(), alignFirst, n.quote(e.Fun))
	case name != "volume.New": // which would lose the geometry
		plain := n.callOf(unsure, e.Lparen, e.Fun, slices.Clone(e.Args)...)
		plain.Args[given[0]], plain.Ellipsis = n.data(e.Args[given[0]]), e.Ellipsis
		return plain
	}
	return nil
}
