package bytecode

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// run executes code until it returns. The cases call nothing, so that the loop's variables stay in the processor's registers.
//
//go:nocheckptr
func run(start *instruction, frame *guard.Frame, r registers) {
	pc, alarm := start, guard.Alarm(frame)
	for {
		switch pc.op {
		case opDo:
			goto slow
		case opReturn:
			return
		case opMove:
			*r.word(pc.a) = *r.word(pc.b)
		case opMovePointer:
			*r.pointer(pc.a) = *r.pointer(pc.b)
		case opMoveAll:
			assign(r.whole(pc.a), r.whole(pc.b))
		case opSet:
			*r.int(pc.a) = pc.n
		case opAdd:
			*r.word(pc.a) = *r.word(pc.b) + *r.word(pc.c)
		case opSub:
			*r.word(pc.a) = *r.word(pc.b) - *r.word(pc.c)
		case opMul:
			*r.word(pc.a) = *r.word(pc.b) * *r.word(pc.c)
		case opAnd:
			*r.word(pc.a) = *r.word(pc.b) & *r.word(pc.c)
		case opOr:
			*r.word(pc.a) = *r.word(pc.b) | *r.word(pc.c)
		case opXor:
			*r.word(pc.a) = *r.word(pc.b) ^ *r.word(pc.c)
		case opAndNot:
			*r.word(pc.a) = *r.word(pc.b) &^ *r.word(pc.c)
		case opLeft:
			*r.word(pc.a) = *r.word(pc.b) << *r.word(pc.c)
		case opRightUnsigned:
			*r.word(pc.a) = *r.word(pc.b) >> *r.word(pc.c)
		case opRight:
			*r.int(pc.a) = *r.int(pc.b) >> *r.word(pc.c)
		case opDiv:
			if *r.int(pc.c) == 0 {
				goto slow
			}
			*r.int(pc.a) = *r.int(pc.b) / *r.int(pc.c)
		case opRem:
			if *r.int(pc.c) == 0 {
				goto slow
			}
			*r.int(pc.a) = *r.int(pc.b) % *r.int(pc.c)
		case opDivUnsigned:
			if *r.word(pc.c) == 0 {
				goto slow
			}
			*r.word(pc.a) = *r.word(pc.b) / *r.word(pc.c)
		case opRemUnsigned:
			if *r.word(pc.c) == 0 {
				goto slow
			}
			*r.word(pc.a) = *r.word(pc.b) % *r.word(pc.c)
		case opMin:
			*r.int(pc.a) = min(*r.int(pc.b), *r.int(pc.c))
		case opMax:
			*r.int(pc.a) = max(*r.int(pc.b), *r.int(pc.c))
		case opExtend:
			*r.int(pc.a) = *r.int(pc.b) << (pc.n & 63) >> (pc.n & 63)
		case opMask:
			*r.int(pc.a) = *r.int(pc.b) & pc.n
		case opAdd64:
			*r.float(pc.a) = *r.float(pc.b) + *r.float(pc.c)
		case opSub64:
			*r.float(pc.a) = *r.float(pc.b) - *r.float(pc.c)
		case opMul64:
			*r.float(pc.a) = *r.float(pc.b) * *r.float(pc.c)
		case opDiv64:
			*r.float(pc.a) = *r.float(pc.b) / *r.float(pc.c)
		case opAdd32:
			r.setSingle(pc.a, r.single(pc.b)+r.single(pc.c))
		case opSub32:
			r.setSingle(pc.a, r.single(pc.b)-r.single(pc.c))
		case opMul32:
			r.setSingle(pc.a, r.single(pc.b)*r.single(pc.c))
		case opDiv32:
			r.setSingle(pc.a, r.single(pc.b)/r.single(pc.c))
		case opMin64:
			*r.float(pc.a) = min(*r.float(pc.b), *r.float(pc.c))
		case opMax64:
			*r.float(pc.a) = max(*r.float(pc.b), *r.float(pc.c))
		case opSqrt:
			*r.float(pc.a) = math.Sqrt(*r.float(pc.b))
		case opIntTo64:
			*r.float(pc.a) = float64(*r.int(pc.b))
		case opIntTo32:
			r.setSingle(pc.a, float32(*r.int(pc.b)))
		case opToInt:
			*r.int(pc.a) = int(*r.float(pc.b))
		case opToInt32:
			*r.int(pc.a) = int(int32(*r.float(pc.b)))
		case opWiden:
			*r.float(pc.a) = float64(r.single(pc.b))
		case opRound:
			r.setSingle(pc.a, float32(*r.float(pc.b)))
		case opCheckNil:
			if *r.pointer(pc.b) == nil {
				goto slow
			}
		case opCheckShift:
			if *r.int(pc.b) < 0 {
				goto slow
			}
		case opOffset:
			*r.pointer(pc.a) = unsafe.Add(*r.pointer(pc.b), pc.n)
		case opIndex:
			if *r.word(pc.c) >= *r.word(pc.b) {
				goto slow
			}
			*r.pointer(pc.a) = unsafe.Add(*r.pointer(pc.b), *r.int(pc.c)*pc.n)
		case opIndexLoad:
			if *r.word(pc.c) >= *r.word(pc.b) {
				goto slow
			}
			*r.word(pc.a) = *(*uint64)(unsafe.Add(*r.pointer(pc.b), *r.int(pc.c)*8))
		case opIndexLoad32:
			if *r.word(pc.c) >= *r.word(pc.b) {
				goto slow
			}
			*r.word(pc.a) = uint64(*(*uint32)(unsafe.Add(*r.pointer(pc.b), *r.int(pc.c)*4)))
		case opIndexStore:
			if *r.word(pc.c) >= *r.word(pc.b) {
				goto slow
			}
			*(*uint64)(unsafe.Add(*r.pointer(pc.b), *r.int(pc.c)*8)) = *r.word(pc.a)
		case opIndexStore32:
			if *r.word(pc.c) >= *r.word(pc.b) {
				goto slow
			}
			*(*uint32)(unsafe.Add(*r.pointer(pc.b), *r.int(pc.c)*4)) = uint32(*r.word(pc.a))
		case opLengthen:
			s := r.slice(pc.b)
			if s.length == s.capacity {
				goto slow
			}
			*r.pointer(pc.c) = unsafe.Add(s.data, s.length*pc.n)
			*r.slice(pc.a) = slice{s.data, s.length + 1, s.capacity}
		case opLoadInt8:
			*r.int(pc.a) = int(*(*int8)(pc.address(r)))
		case opLoadUint8:
			*r.int(pc.a) = int(*(*uint8)(pc.address(r)))
		case opLoadInt16:
			*r.int(pc.a) = int(*(*int16)(pc.address(r)))
		case opLoadUint16:
			*r.int(pc.a) = int(*(*uint16)(pc.address(r)))
		case opLoadInt32:
			*r.int(pc.a) = int(*(*int32)(pc.address(r)))
		case opLoadUint32:
			*r.int(pc.a) = int(*(*uint32)(pc.address(r)))
		case opLoad:
			*r.word(pc.a) = *(*uint64)(pc.address(r))
		case opLoadPointer:
			*r.pointer(pc.a) = *(*unsafe.Pointer)(pc.address(r))
		case opLoadString:
			*r.string(pc.a) = *(*string)(pc.address(r))
		case opLoadSlice:
			*r.slice(pc.a) = *(*slice)(pc.address(r))
		case opLoadInterface:
			*r.pair(pc.a) = *(*pair)(pc.address(r))
		case opStore8:
			*(*uint8)(pc.address(r)) = uint8(*r.word(pc.a))
		case opStore16:
			*(*uint16)(pc.address(r)) = uint16(*r.word(pc.a))
		case opStore32:
			*(*uint32)(pc.address(r)) = uint32(*r.word(pc.a))
		case opStore:
			*(*uint64)(pc.address(r)) = *r.word(pc.a)
		case opStorePointer:
			*(*unsafe.Pointer)(pc.address(r)) = *r.pointer(pc.a)
		case opStoreString:
			*(*string)(pc.address(r)) = *r.string(pc.a)
		case opStoreSlice:
			*(*slice)(pc.address(r)) = *r.slice(pc.a)
		case opStoreInterface:
			*(*pair)(pc.address(r)) = *r.pair(pc.a)
		case opAddThenLess:
			*r.word(pc.a) = *r.word(pc.b) + *r.word(pc.c)
			pc = pc.next()
			fallthrough
		case opLess:
			if *r.int(pc.b) < *r.int(pc.c) {
				goto yes
			}
			goto no
		case opLessUnsigned:
			if *r.word(pc.b) < *r.word(pc.c) {
				goto yes
			}
			goto no
		case opEqual:
			if *r.word(pc.b) == *r.word(pc.c) {
				goto yes
			}
			goto no
		case opLess64:
			if *r.float(pc.b) < *r.float(pc.c) {
				goto yes
			}
			goto no
		case opAtMost64:
			if *r.float(pc.b) <= *r.float(pc.c) {
				goto yes
			}
			goto no
		case opEqual64:
			if *r.float(pc.b) == *r.float(pc.c) {
				goto yes
			}
			goto no
		case opLess32:
			if r.single(pc.b) < r.single(pc.c) {
				goto yes
			}
			goto no
		case opAtMost32:
			if r.single(pc.b) <= r.single(pc.c) {
				goto yes
			}
			goto no
		case opEqual32:
			if r.single(pc.b) == r.single(pc.c) {
				goto yes
			}
			goto no
		case opHolds:
			if atomic.LoadPointer((*unsafe.Pointer)(*r.pointer(pc.b))) == *r.pointer(pc.c) {
				goto yes
			}
			goto no
		case opJump:
			goto yes
		}
		pc = pc.next()
		continue
	yes:
		if pc = start.plus(pc.yes); !alarm.Load() {
			continue
		}
		goto alarmed
	no:
		if pc = start.plus(pc.no); !alarm.Load() {
			continue
		}
	alarmed:
		guard.At(frame, pc.site)
		continue
	slow:
		guard.Mark(frame, pc.site)
		pc.do(frame, registers{r.at(pc.shift)})
		pc, alarm = pc.next(), guard.Alarm(frame)
	}
}
