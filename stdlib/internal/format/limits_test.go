package format

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nifti"
)

const gib = 1 << 30

func le(values ...any) (b []byte) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			b = append(b, s...)
		} else {
			b, _ = binary.Append(b, binary.LittleEndian, v)
		}
	}
	return b
}

// deflated returns a deflate stream of head and then n copies of fill, rounded up to a mebibyte.
func deflated(head []byte, fill string, n int) []byte {
	block := func(data []byte) []byte {
		var b bytes.Buffer
		w, _ := flate.NewWriter(&b, flate.BestCompression)
		_, _ = w.Write(data)
		_ = w.Flush()
		return b.Bytes()
	}
	return slices.Concat(block(head), bytes.Repeat(block(bytes.Repeat([]byte(fill), 1<<20/len(fill))), (n*len(fill)-1)>>20+1), []byte{3, 0})
}

func gzipped(head []byte, fill string, n int) []byte {
	return le("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", deflated(head, fill, n), uint64(0))
}

func zlibbed(head []byte, n int) []byte { return le("\x78\xda", deflated(head, "\x00", n), uint32(0)) }

func niftiHead(t *testing.T, shape ...int) []byte {
	h := dense.Header{Type: gpu.Uint8, Shape: shape}
	h.Geometry, _ = h.Filled(len(shape))
	layout, err := nifti.Layout("a.nii", h)
	must(t, err)
	return layout.Head
}

func npyHead(shape string) []byte {
	text := "{'descr': '|u1', 'fortran_order': False, 'shape': (" + shape + ")}\n"
	return le("\x93NUMPY\x01\x00", uint16(len(text)), text)
}

func zipped(name string, packed []byte) []byte {
	entry := le(uint16(20), uint16(0), uint16(8), uint32(0), uint32(0), uint32(len(packed)), uint32(0xfffffff0), uint16(len(name)), uint16(0))
	local := le("PK\x03\x04", entry, name, packed)
	central := le("PK\x01\x02", uint16(20), entry, [14]byte{}, name)
	return le(local, central, "PK\x05\x06", uint32(0), uint16(1), uint16(1), uint32(len(central)), uint32(len(local)), uint16(0))
}

func tiffFile(side uint32, compression uint32, data []byte) []byte {
	b := le("II*\x00", uint32(8), uint16(6))
	for _, e := range [][2]uint32{{256, side}, {257, side}, {258, 8}, {259, compression}, {273, 86}, {279, uint32(len(data))}} {
		b = le(b, uint16(e[0]), uint16(4), uint32(1), e[1])
	}
	return le(b, uint32(0), data)
}

func pngFile(side uint32, data []byte) []byte {
	chunk := func(body []byte) []byte {
		return binary.BigEndian.AppendUint32(le(binary.BigEndian.AppendUint32(nil, uint32(len(body)-4)), body), crc32.ChecksumIEEE(body))
	}
	size := binary.BigEndian.AppendUint32(nil, side)
	return le("\x89PNG\r\n\x1a\n", chunk(le("IHDR", size, size, "\x08\x00\x00\x00\x00")), chunk(le("IDAT", data)), chunk(le("IEND")))
}

func matFile(packed []byte) []byte {
	return le(fmt.Sprintf("%-124s\x00\x01IM", "MATLAB 5.0"), uint32(15), uint32(len(packed)), packed)
}

func matHead(class, side uint32, rest ...any) []byte {
	return le(append([]any{[]uint32{14, 0xfffffff0, 6, 8, class, 0, 5, 8, side, side, 1<<16 | 1, 'x'}}, rest...)...)
}

func dicomFile(syntax string, body []byte) []byte {
	return le([128]byte{}, "DICM\x02\x00\x10\x00UI", uint16(len(syntax)), syntax, body)
}

func dicomHead(side uint16, frames string, length uint32) []byte {
	short := func(element, value uint16) []byte { return le(uint16(0x28), element, "US", uint16(2), value) }
	return le("\x28\x00\x08\x00IS", uint16(len(frames)), frames, short(0x10, side), short(0x11, side), short(0x100, 8), "\xe0\x7f\x10\x00OB\x00\x00", length)
}

func vtuFile(points int, array []byte) []byte {
	return fmt.Appendf(nil, `<VTKFile type="UnstructuredGrid" compressor="vtkZLibDataCompressor"><UnstructuredGrid><Piece NumberOfPoints="%d">
<Points><DataArray type="Float64" format="binary">%s</DataArray></Points></Piece></UnstructuredGrid></VTKFile>`, points, base64.StdEncoding.EncodeToString(array))
}

// absurdFiles returns files that claim terabytes, or expand to gigabytes.
func absurdFiles(t *testing.T) map[string][]byte {
	const nrrd = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: %s\nencoding: %s\n\n"
	const meta = "NDims = 3\nDimSize = %s\nElementType = MET_UCHAR\n%s\nElementDataFile = LOCAL\n"
	const market = "%%MatrixMarket matrix "
	const tera, giga = "20000 20000 20000", "2000 2000 1000"
	text := func(format string, args ...any) []byte { return fmt.Appendf(nil, format, args...) }
	zeros := zlibbed(nil, 4*gib)
	return map[string][]byte{
		"claim.nii":     niftiHead(t, 20000, 20000, 20000),
		"claim2.nii":    niftiHead(t, 1<<20, 1<<20, 1<<15),
		"claim.nii.gz":  gzipped(niftiHead(t, 20000, 20000, 20000), "\x00", 1),
		"bomb.nii.gz":   gzipped(niftiHead(t, 2000, 2000, 1000), "\x00", 4*gib),
		"tail.nii.gz":   gzipped(niftiHead(t, 2, 2, 2), "\x00", 4*gib),
		"claim.nrrd":    text(nrrd, tera, "raw"),
		"overflow.nrrd": text(nrrd, "4294967296 4294967296 4294967296", "raw"),
		"text.nrrd":     text(nrrd+"1 2 3", tera, "ascii"),
		"bomb.nrrd":     le(text(nrrd, giga, "gzip"), gzipped(nil, "\x00", 4*gib)),
		"skip.nrrd":     le(text(nrrd, "2 2 2", "gzip\nbyte skip: -1"), gzipped(nil, "\x00", 4*gib)),
		"bzip.nrrd":     text(nrrd+"BZh9", tera, "bzip2"),
		"many.nhdr":     text(nrrd, tera, "raw\ndata file: p%d 0 2000000000 1"),
		"claim.mha":     text(meta, tera, ""),
		"bomb.mha":      le(text(meta, giga, "CompressedData = True"), zeros),
		"claim.npy":     npyHead("20000, 20000, 20000"),
		"claim.npz":     zipped("a.npy", deflated(npyHead("20000, 20000, 20000"), "\x00", 1)),
		"bomb.npz":      zipped("a.npy", deflated(npyHead("2000, 2000, 1000"), "\x00", 4*gib)),
		"claim.mat":     matFile(zlibbed(matHead(6, 2000000, uint32(9), uint32(0xffffff00)), 1)),
		"bomb.mat":      matFile(zlibbed(matHead(9, 60000, uint32(2), uint32(60000*60000)), 4*gib)),
		"widened.mat":   matFile(zlibbed(matHead(6, 10000, uint32(2), uint32(10000*10000)), 10000*10000)),
		"cells.mat":     matFile(le("\x78\xda", deflated(matHead(1, 20000), "\x0e\x00\x00\x00\x00\x00\x00\x00", gib/2))),
		"claim.tif":     tiffFile(2000000, 1, nil),
		"claim-lzw.tif": tiffFile(2000000, 5, []byte{128}),
		"bomb.tif":      tiffFile(60000, 8, zeros),
		"tail.tif":      tiffFile(2, 8, zeros),
		"claim.png":     pngFile(2000000, nil),
		"bomb.png":      pngFile(60000, zeros),
		"claim.jpg":     le("\xff\xd8\xff\xe0\x00\x10JFIF\x00", [9]byte{1, 1}, "\xff\xc2\x00\x0b\x08\xff\xff\xff\xff\x01\x01\x11\x00"),
		"claim.bmp":     le("BM", []uint32{0, 0, 54, 40, 2000000, 2000000, 24<<16 | 1, 0, 0, 0, 0, 0, 0}),
		"claim.dcm":     dicomFile("1.2.840.10008.1.2.1\x00", dicomHead(65535, "9999", 0xfffffff0)),
		"bomb.dcm":      dicomFile("1.2.840.10008.1.2.1.99", deflated(dicomHead(60000, "1 ", 60000*60000), "\x00", 4*gib)),
		"empty.dcm":     dicomFile("1.2.840.10008.1.2.1.99", deflated(nil, "\x00", 4*gib)),
		"deep.dcm":      dicomFile("1.2.840.10008.1.2\x00", bytes.Repeat(le("\x08\x00\x40\x11", int32(-1), "\xfe\xff\x00\xe0", int32(-1)), 1<<16)),
		"claim.mtx":     le(market, "coordinate real general\n9 9 9000000000000\n1 1 1\n"),
		"dense.mtx":     le(market, "array real general\n3000000 3000000\n1\n"),
		"bomb.mtx.gz":   gzipped(le(market, "coordinate real general\n9 9 1\n"), "% comment......\n", gib/4),
		"line.mtx.gz":   gzipped(le(market, "coordinate real general\n"), " ", 4*gib),
		"claim.msh":     le("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n9000000000000\n1 0 0 0\n"),
		"claim4.msh":    le("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 9000000000000 1 2\n"),
		"claim.vtk":     le("# vtk DataFile Version 3.0\n\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS 9000000000000 double\n"),
		"claim.vtu":     vtuFile(9000000000000, nil),
		"bomb.vtu":      vtuFile(150000000, le([]uint32{1, 24 * 150000000, 0, uint32(len(zeros))}, zeros)),
		"tail.vtu":      vtuFile(1, le([]uint32{1, 24, 0, uint32(len(zeros))}, zeros)),
		"claim.node":    le("9000000000000 3 0 0\n"),
		"claim.ele":     le("1 4 0\n1 1 2 3 4\n"),
		"bomb.csv.gz":   gzipped(nil, "1,2\n", gib),
		"claim.y4m":     le("YUV4MPEG2 W2000000 H2000000\nFRAME\n"),
	}
}

// TestAbsurdFilesUnderAMemoryCap reads each in a process that may map 512 MiB of data, and would die if it took more.
func TestAbsurdFilesUnderAMemoryCap(t *testing.T) {
	const variable = "GOPHERSCOPE_TEST_ABSURD"
	if dir := os.Getenv(variable); dir != "" {
		must(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 512 << 20, Max: 512 << 20}))
		paths, _ := input.Files(dir)
		for _, path := range paths {
			start := time.Now()
			_, _, err := readAll(path, Options{})
			// info passes over these in little memory, as over any large and nearly empty mask.
			if err == nil {
				t.Errorf("%s is read", path)
			} else if !slices.Contains([]string{"bomb.nii.gz", "bomb.nrrd", "bomb.mha"}, filepath.Base(path)) {
				_, err = Describe(t.Context(), path, Options{})
			}
			fmt.Printf("%v after %v\n", err, time.Since(start).Round(time.Millisecond))
			if text := fmt.Sprint(err); !slices.ContainsFunc([]string{"cut off", "limit", "bomb", "claims", "longer", "more than", "want 1 to", "damaged", "numbers its"},
				func(cause string) bool { return strings.Contains(text[strings.Index(text, ": ")+1:], cause) }) {
				t.Errorf("%s: the error %v does not name the cause", path, err)
			}
			runtime.GC()
		}
		return
	}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector maps more memory than the cap")
	}
	dir := t.TempDir()
	for name, data := range absurdFiles(t) {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir, input.LimitVariable+"=", "GOMAXPROCS=2")
	out, err := child.CombinedOutput()
	if t.Logf("%.20000s", strings.ReplaceAll(string(out), dir+"/", "")); err != nil {
		t.Error(err)
	}
}

func TestTheLimitCanBeSet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.nii.gz")
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(le(niftiHead(t, 128, 128, 128), make([]byte, 2<<20)))
	must(t, w.Close())
	must(t, os.WriteFile(path, b.Bytes(), 0o600))
	for limit, want := range map[string]string{"1M": "it needs 2.0 MiB of memory, over the limit of 1.0 MiB", "lots": `is "lots"; want a size`, "2.5MiB": ""} {
		t.Setenv(input.LimitVariable, limit)
		if _, _, err := readAll(path, Options{}); want == "" {
			must(t, err)
		} else {
			wantError(t, err, want)
		}
	}
	must(t, input.CheckExpansion(4*gib, 5<<20)) // as deflate can, which takes a pass no memory
	t.Setenv(input.LimitVariable, "3G")
	wantError(t, input.CheckExpansion(4*gib, 1<<20), "over the limit of 3.0 GiB")
}

func TestHeadersReadOnlyLocalFiles(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	dir, url := t.TempDir(), "http://"+listener.Addr().String()+"/a"
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	for name, want := range map[string]string{
		url: "is a URL", "LIST\n" + url: "is a URL", url + "%d 1 1 1": "is a URL", "pipe": "not a regular file", ".": "is a folder", "gone": "is missing",
	} {
		for file, head := range map[string]string{
			"a.nhdr": "NRRD0004\ntype: uint8\ndimension: 1\nsizes: 1\nencoding: raw\ndata file: ",
			"a.mhd":  "NDims = 1\nDimSize = 1\nElementType = MET_UCHAR\nElementDataFile = ",
		} {
			must(t, os.WriteFile(filepath.Join(dir, file), []byte(head+name+"\n"), 0o600))
			_, _, err := readAll(filepath.Join(dir, file), Options{})
			wantError(t, err, want)
		}
	}
	must(t, listener.SetDeadline(time.Now().Add(20*time.Millisecond)))
	if connection, err := listener.Accept(); err == nil {
		connection.Close()
		t.Error("a reader connected to the listener")
	}
}
