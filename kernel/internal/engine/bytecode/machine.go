package bytecode

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// interpret executes code until it returns. The cases call nothing, so that the loop's variables stay in the processor's registers.
//
//go:nocheckptr
func interpret(start *instruction, frame *guard.Frame, r registers) {
	pc, alarm := start, guard.Alarm(frame)
	for {
		in := pc
		pc = pc.next()
		switch in.op {
		case opDo:
			goto slow
		case opReturn:
			return
		case opMove:
			*r.word(in.a) = *r.word(in.b)
		case opMovePointer:
			*r.pointer(in.a) = *r.pointer(in.b)
		case opMoveAll:
			assign(r.whole(in.a), r.whole(in.b))
		case opSet:
			*r.int(in.a) = in.n
		case opAdd:
			*r.word(in.a) = *r.word(in.b) + *r.word(in.c)
		case opSub:
			*r.word(in.a) = *r.word(in.b) - *r.word(in.c)
		case opMul:
			*r.word(in.a) = *r.word(in.b) * *r.word(in.c)
		case opAnd:
			*r.word(in.a) = *r.word(in.b) & *r.word(in.c)
		case opOr:
			*r.word(in.a) = *r.word(in.b) | *r.word(in.c)
		case opXor:
			*r.word(in.a) = *r.word(in.b) ^ *r.word(in.c)
		case opAndNot:
			*r.word(in.a) = *r.word(in.b) &^ *r.word(in.c)
		case opLeft:
			*r.word(in.a) = *r.word(in.b) << *r.word(in.c)
		case opRightUnsigned:
			*r.word(in.a) = *r.word(in.b) >> *r.word(in.c)
		case opRight:
			*r.int(in.a) = *r.int(in.b) >> *r.word(in.c)
		case opDiv:
			if *r.int(in.c) == 0 {
				goto slow
			}
			*r.int(in.a) = *r.int(in.b) / *r.int(in.c)
		case opRem:
			if *r.int(in.c) == 0 {
				goto slow
			}
			*r.int(in.a) = *r.int(in.b) % *r.int(in.c)
		case opDivUnsigned:
			if *r.word(in.c) == 0 {
				goto slow
			}
			*r.word(in.a) = *r.word(in.b) / *r.word(in.c)
		case opRemUnsigned:
			if *r.word(in.c) == 0 {
				goto slow
			}
			*r.word(in.a) = *r.word(in.b) % *r.word(in.c)
		case opMin:
			*r.int(in.a) = min(*r.int(in.b), *r.int(in.c))
		case opMax:
			*r.int(in.a) = max(*r.int(in.b), *r.int(in.c))
		case opExtend:
			*r.int(in.a) = *r.int(in.b) << (in.n & 63) >> (in.n & 63)
		case opMask:
			*r.int(in.a) = *r.int(in.b) & in.n
		case opAdd64:
			*r.float(in.a) = *r.float(in.b) + *r.float(in.c)
		case opSub64:
			*r.float(in.a) = *r.float(in.b) - *r.float(in.c)
		case opMul64:
			*r.float(in.a) = *r.float(in.b) * *r.float(in.c)
		case opDiv64:
			*r.float(in.a) = *r.float(in.b) / *r.float(in.c)
		case opAdd32:
			r.setSingle(in.a, r.single(in.b)+r.single(in.c))
		case opSub32:
			r.setSingle(in.a, r.single(in.b)-r.single(in.c))
		case opMul32:
			r.setSingle(in.a, r.single(in.b)*r.single(in.c))
		case opDiv32:
			r.setSingle(in.a, r.single(in.b)/r.single(in.c))
		case opMin64:
			*r.float(in.a) = min(*r.float(in.b), *r.float(in.c))
		case opMax64:
			*r.float(in.a) = max(*r.float(in.b), *r.float(in.c))
		case opSqrt:
			*r.float(in.a) = math.Sqrt(*r.float(in.b))
		case opIntTo64:
			*r.float(in.a) = float64(*r.int(in.b))
		case opIntTo32:
			r.setSingle(in.a, float32(*r.int(in.b)))
		case opToInt:
			*r.int(in.a) = int(*r.float(in.b))
		case opToInt32:
			*r.int(in.a) = int(int32(*r.float(in.b)))
		case opWiden:
			*r.float(in.a) = float64(r.single(in.b))
		case opRound:
			r.setSingle(in.a, float32(*r.float(in.b)))
		case opCheckNil:
			if *r.pointer(in.b) == nil {
				goto slow
			}
		case opCheckShift:
			if *r.int(in.b) < 0 {
				goto slow
			}
		case opOffset:
			*r.pointer(in.a) = unsafe.Add(*r.pointer(in.b), in.n)
		case opIndex:
			if *r.word(in.c) >= *r.word(in.b) {
				goto slow
			}
			*r.pointer(in.a) = unsafe.Add(*r.pointer(in.b), *r.int(in.c)*in.n)
		case opIndexLoad:
			if *r.word(in.c) >= *r.word(in.b) {
				goto slow
			}
			*r.word(in.a) = *(*uint64)(unsafe.Add(*r.pointer(in.b), *r.int(in.c)*8))
		case opIndexLoad32:
			if *r.word(in.c) >= *r.word(in.b) {
				goto slow
			}
			*r.word(in.a) = uint64(*(*uint32)(unsafe.Add(*r.pointer(in.b), *r.int(in.c)*4)))
		case opIndexStore:
			if *r.word(in.c) >= *r.word(in.b) {
				goto slow
			}
			*(*uint64)(unsafe.Add(*r.pointer(in.b), *r.int(in.c)*8)) = *r.word(in.a)
		case opIndexStore32:
			if *r.word(in.c) >= *r.word(in.b) {
				goto slow
			}
			*(*uint32)(unsafe.Add(*r.pointer(in.b), *r.int(in.c)*4)) = uint32(*r.word(in.a))
		case opLengthen:
			s := r.slice(in.b)
			if s.length == s.capacity {
				goto slow
			}
			*r.pointer(in.c) = unsafe.Add(s.data, s.length*in.n)
			*r.slice(in.a) = slice{s.data, s.length + 1, s.capacity}
		case opLoadInt8:
			*r.int(in.a) = int(*(*int8)(in.address(r)))
		case opLoadUint8:
			*r.int(in.a) = int(*(*uint8)(in.address(r)))
		case opLoadInt16:
			*r.int(in.a) = int(*(*int16)(in.address(r)))
		case opLoadUint16:
			*r.int(in.a) = int(*(*uint16)(in.address(r)))
		case opLoadInt32:
			*r.int(in.a) = int(*(*int32)(in.address(r)))
		case opLoadUint32:
			*r.int(in.a) = int(*(*uint32)(in.address(r)))
		case opLoad:
			*r.word(in.a) = *(*uint64)(in.address(r))
		case opLoadPointer:
			*r.pointer(in.a) = *(*unsafe.Pointer)(in.address(r))
		case opLoadString:
			*r.string(in.a) = *(*string)(in.address(r))
		case opLoadSlice:
			*r.slice(in.a) = *(*slice)(in.address(r))
		case opLoadInterface:
			*r.pair(in.a) = *(*pair)(in.address(r))
		case opStore8:
			*(*uint8)(in.address(r)) = uint8(*r.word(in.a))
		case opStore16:
			*(*uint16)(in.address(r)) = uint16(*r.word(in.a))
		case opStore32:
			*(*uint32)(in.address(r)) = uint32(*r.word(in.a))
		case opStore:
			*(*uint64)(in.address(r)) = *r.word(in.a)
		case opStorePointer:
			*(*unsafe.Pointer)(in.address(r)) = *r.pointer(in.a)
		case opStoreString:
			*(*string)(in.address(r)) = *r.string(in.a)
		case opStoreSlice:
			*(*slice)(in.address(r)) = *r.slice(in.a)
		case opStoreInterface:
			*(*pair)(in.address(r)) = *r.pair(in.a)
		case opLess:
			if *r.int(in.b) < *r.int(in.c) {
				goto yes
			}
			goto no
		case opLessUnsigned:
			if *r.word(in.b) < *r.word(in.c) {
				goto yes
			}
			goto no
		case opEqual:
			if *r.word(in.b) == *r.word(in.c) {
				goto yes
			}
			goto no
		case opLess64:
			if *r.float(in.b) < *r.float(in.c) {
				goto yes
			}
			goto no
		case opAtMost64:
			if *r.float(in.b) <= *r.float(in.c) {
				goto yes
			}
			goto no
		case opEqual64:
			if *r.float(in.b) == *r.float(in.c) {
				goto yes
			}
			goto no
		case opLess32:
			if r.single(in.b) < r.single(in.c) {
				goto yes
			}
			goto no
		case opAtMost32:
			if r.single(in.b) <= r.single(in.c) {
				goto yes
			}
			goto no
		case opEqual32:
			if r.single(in.b) == r.single(in.c) {
				goto yes
			}
			goto no
		case opHolds:
			if atomic.LoadPointer((*unsafe.Pointer)(*r.pointer(in.b))) == *r.pointer(in.c) {
				goto yes
			}
			goto no
		case opJump:
			goto yes
		}
		continue
	yes:
		if pc = start.plus(in.yes); !alarm.Load() {
			continue
		}
		goto alarmed
	no:
		if pc = start.plus(in.no); !alarm.Load() {
			continue
		}
	alarmed:
		guard.At(frame, pc.site)
		continue
	slow:
		guard.Mark(frame, in.site)
		in.do(frame, registers{r.at(in.shift)})
		alarm = guard.Alarm(frame)
	}
}
