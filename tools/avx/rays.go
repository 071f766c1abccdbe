package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// clipRays has a plane in each lane. Its offsets are those of spn's ray and rayCell.
func clipRays() {
	const (
		direction, cell, length, heights, slopes, plane, raySize = 12, 24, 28, 32, 48, 64, 80
		cellSize, noPlane                                        = 96, 4
	)
	function("Clip", "(rays, cells *float32, n int)")
	ray, cells, n, of := operand.Mem{Base: argument("rays")}, argument("cells"), argument("n"), blockSize(2).of
	build.Label("ray")
	planes := operand.Mem{Base: index32(ray.Offset(cell))}
	build.IMUL3Q(operand.U8(cellSize), planes.Base, planes.Base)
	build.ADDQ(cells, planes.Base)
	build.PREFETCHT0(planes.Offset(cellSize - 1))
	dot := func(vector operand.Mem) vec {
		term := func(axis int) vec {
			return of(build.VMULPS, planes.Offset(16*axis), of(build.VBROADCASTSS, vector.Offset(4*axis)))
		}
		return of(build.VADDPS, of(build.VADDPS, term(0), term(1)), term(2))
	}
	h, s := of(build.VADDPS, planes.Offset(48), dot(ray)), dot(ray.Offset(direction))
	build.VMOVUPS(h, ray.Offset(heights))
	build.VMOVUPS(s, ray.Offset(slopes))
	reach := of(build.VDIVPS, of(build.VXORPS, pattern(1<<31), s), of(build.VMAXPS, blockSize(2).zero(), h))
	nearest := of(build.VPMINUD, reach, of(build.VBROADCASTSS, ray.Offset(length)))
	for _, swap := range []operand.U8{0x4e, 0xb1} {
		nearest = of(build.VPMINUD, of(build.VPSHUFD, swap, nearest), nearest)
	}
	build.VMOVSS(nearest, ray.Offset(length))
	winners := build.GP32()
	build.VMOVMSKPS(of(build.VPCMPEQD, reach, nearest), winners)
	build.ORL(operand.U8(1<<noPlane), winners)
	build.TZCNTL(winners, winners)
	build.MOVL(winners, ray.Offset(plane))
	build.ADDQ(operand.U8(raySize), ray.Base)
	build.DECQ(n)
	build.JNZ(operand.LabelRef("ray"))
	finish()
}
