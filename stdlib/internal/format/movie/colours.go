package movie

import (
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie/avx2"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// colourBits is the number of binary places in a [colourMatrix].
const colourBits = 13

// A colourMatrix turns luma and chroma into colours.
type colourMatrix struct {
	rows  [3][4]int32
	lanes [3][3][8]int32 // for AVX2, in every lane: the factor of Y, those of the pair U and V, and the constant
}

// newColourMatrix returns the matrix whose rows, for red, green and blue, hold the factors of Y, U and V and then a constant.
// The factors fit 16 bits, and that of Y is positive and the same in each row.
func newColourMatrix(rows [3][4]int32) *colourMatrix {
	m := &colourMatrix{rows: rows}
	for c, row := range rows {
		for lane := range 8 {
			m.lanes[c][0][lane], m.lanes[c][1][lane], m.lanes[c][2][lane] = row[0], row[1]&0xffff|row[2]<<16, row[3]
		}
	}
	return m
}

// toColours sets rgb to the colours of a row of luma y whose chroma u and v have half as many samples, rounded up.
func toColours(rgb, y, u, v []byte, m *colourMatrix) {
	rgb, u, v = rgb[:3*len(y)], u[:(len(y)+1)/2], v[:(len(y)+1)/2]
	done := 0
	if simd.UseAVX2 && len(y) >= simd.PixelLanes {
		done = len(y) &^ 1
		avx2.Colours(&rgb[0], &y[0], &u[0], &v[0], &m.lanes[0][0][0], done)
	}
	for x := done; x < len(y); x++ {
		for c := range m.rows {
			row := &m.rows[c]
			sum := row[0]*int32(y[x]) + row[1]*int32(u[x/2]) + row[2]*int32(v[x/2]) + row[3]
			rgb[3*x+c] = byte(min(max(sum>>colourBits, 0), 255))
		}
	}
}
