// Code generated from math.cu. DO NOT EDIT.

package launch

import _ "embed"

// MathPTX holds the functions of math.cu.
//
//go:embed math.ptx
var MathPTX string
