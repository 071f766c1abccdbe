package core

import "testing"

// growBy plays a program that keeps all of its blocks, so that no collection helps. It returns the seconds of each kind.
func growBy(blocks, bytes int, perByte, collection float64) (faulting, collecting float64) {
	var t thrift
	for range blocks {
		if t.collects(bytes) {
			t.collected(collection)
			collecting += collection
		}
		t.grew(bytes, perByte*float64(bytes))
		faulting += perByte * float64(bytes)
	}
	return faulting, collecting
}

func TestFutileCollectionsTakeAtMostHalfAsLongAsTheFaults(t *testing.T) {
	for _, perByte := range []float64{1e-11, 1e-10, 1e-9} {
		for _, collection := range []float64{1e-3, 1e-2, 1} {
			for _, bytes := range []int{huge, 20 << 20, 1 << 30} {
				if faulting, collecting := growBy(1000, bytes, perByte, collection); collecting == 0 || collecting > faulting/2+collection {
					t.Errorf("blocks of %d bytes: %g s of faults, and %g s in collections of %g s", bytes, faulting, collecting, collection)
				}
			}
		}
	}
}

func TestTouchedPagesCallForNoCollection(t *testing.T) {
	host := takePages(5*huge + 12345)
	touch(host)
	if missing := untouched(host); missing != 0 || (&thrift{perByte: 1, credit: 1}).collects(missing) {
		t.Errorf("%d bytes count as new", missing)
	}
}
