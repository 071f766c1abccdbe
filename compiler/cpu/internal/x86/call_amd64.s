#include "textflag.h"

// The code uses no stack but for its return address, and no general registers but AX, CX, DX, SI and DI.
TEXT ·call(SB), NOSPLIT, $0-32
	MOVQ code+0(FP), AX
	MOVQ pointer+8(FP), DI
	MOVQ count+16(FP), SI
	MOVQ scratch+24(FP), DX
	JMP  AX
