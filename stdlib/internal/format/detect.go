// Package format finds a file's format from its content and passes it to that format's package, which lies below this one.
//
// Errors that leave this package read "cannot read PATH: cause" or "cannot write PATH: cause".
package format

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/gmsh"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/hdf5"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/metaimage"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nifti"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nrrd"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/surface"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tetgen"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tiff"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/vtk"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/zarr"
)

// A kind is a format, or a family that one package reads. Its value completes "it is ...".
type kind string

const (
	kindUnknown   kind = "in no format that is known"
	kindFolder    kind = "a folder"
	kindSTL       kind = "an STL surface"
	kindPLY       kind = "a PLY surface"
	kindOBJ       kind = "an OBJ surface"
	kindDICOM     kind = "a DICOM file"
	kindNIfTI     kind = "a NIfTI volume"
	kindNRRD      kind = "an NRRD volume"
	kindMetaImage kind = "a MetaImage volume"
	kindNPY       kind = "a NumPy array"
	kindNPZ       kind = "a NumPy archive"
	kindMAT       kind = "a MAT-file"
	kindHDF5      kind = "an HDF5 file"
	kindZarr      kind = "a Zarr store"
	kindTIFF      kind = "a TIFF file"
	kindPicture   kind = "a picture"
	kindMatrix    kind = "a Matrix Market matrix"
	kindTable     kind = "a table"
	kindGmsh      kind = "a Gmsh mesh"
	kindTetGen    kind = "a table of nodes or elements"
	kindVTK       kind = "a VTK mesh"
	kindVTU       kind = "a VTU mesh"
	kindY4M       kind = "a Y4M video"
	kindVideo     kind = "a video"
)

// headSize is how much of a file is looked at to find its format.
const headSize = 1 << 12

// A mark tells a kind from the start of a file.
type mark struct {
	kind    kind
	matches func(head []byte) bool
	text    bool // the head is decoded as text first
	gzipped bool // the whole file may be gzipped
}

// marks are tried in order. DICOM comes first, since its preamble may be another format's header.
var marks = []mark{
	{kind: kindDICOM, matches: dicom.HasMark},
	{kind: kindNIfTI, matches: nifti.Matches, gzipped: true},
	{kind: kindNPY, matches: npy.Matches, gzipped: true},
	{kind: kindNPZ, matches: npy.MatchesArchive},
	{kind: kindTIFF, matches: tiff.Matches},
	{kind: kindPicture, matches: picture.Matches},
	{kind: kindMAT, matches: matfile.Matches},
	{kind: kindHDF5, matches: hdf5.Matches},
	{kind: kindNRRD, matches: nrrd.Matches, text: true, gzipped: true},
	{kind: kindMatrix, matches: mtx.Matches, text: true, gzipped: true},
	{kind: kindGmsh, matches: gmsh.Matches, text: true, gzipped: true},
	{kind: kindVTK, matches: vtk.MatchesLegacy, text: true, gzipped: true},
	{kind: kindVTU, matches: vtk.MatchesXML, text: true, gzipped: true},
	{kind: kindPLY, matches: surface.MatchesPLY, text: true, gzipped: true},
	{kind: kindSTL, matches: surface.MatchesSTL, text: true, gzipped: true},
	{kind: kindY4M, matches: movie.MatchesY4M},
	{kind: kindVideo, matches: movie.Matches},
	{kind: kindMetaImage, matches: metaimage.Matches, text: true, gzipped: true},
	{kind: kindMAT, matches: matfile.MatchesV4},
	{kind: kindDICOM, matches: dicom.Matches},
}

// detect returns the kind of the file at path, and the path to open, which for the data file of a pair is its header.
func detect(path string) (kind, string, error) {
	info, err := os.Stat(path)
	_, ext := input.Ext(strings.TrimRight(path, "/"))
	if err == nil && (zarr.IsMetadata(info.Name()) || info.IsDir() && ext == ".zarr" || (info.IsDir() || ext == ".zip" || ext == ".ozx") && zarr.Is(path)) {
		return kindZarr, path, nil
	} else if err == nil && info.IsDir() {
		return kindFolder, path, nil
	}
	if ext == ".img" && err == nil {
		if header := input.Partner(path, ".hdr"); header != "" {
			return kindNIfTI, header, nil
		}
	}
	head, codec, err := input.Head(path, headSize)
	if len(head) == 0 && err == nil {
		err = errors.New("the file is empty")
	}
	if err != nil {
		return kindUnknown, path, err
	}
	if ext == ".mjpeg" || ext == ".mjpg" {
		return kindVideo, path, nil // it starts as one picture does
	}
	for _, m := range marks {
		if m.text && m.matches(input.Text(head)) || !m.text && m.matches(head) {
			if codec != input.Plain && !m.gzipped {
				return m.kind, path, errors.New("it is " + string(m.kind) + " that was gzipped; run gunzip on it first")
			}
			return m.kind, path, nil
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		err = errors.New("it is only a Git LFS pointer; fetch the file with git lfs pull")
	case tetgen.Matches(path):
		return kindTetGen, path, nil
	case hdf5.Is(path):
		return kindHDF5, path, nil
	case ext == ".img":
		err = errors.New("its header, the .hdr file of the same name, is missing")
	}
	if k, ok := byExtension[ext]; ok {
		return k, path, err
	}
	return kindUnknown, path, err
}

// byExtension gives the reader that can best say what is wrong with a file whose content is not recognised.
var byExtension = map[string]kind{
	".nii": kindNIfTI, ".hdr": kindNIfTI, ".nrrd": kindNRRD, ".nhdr": kindNRRD, ".mha": kindMetaImage, ".mhd": kindMetaImage,
	".npy": kindNPY, ".npz": kindNPZ, ".mat": kindMAT, ".h5": kindHDF5, ".hdf5": kindHDF5, ".ims": kindHDF5, ".dcm": kindDICOM, ".tif": kindTIFF, ".tiff": kindTIFF,
	".png": kindPicture, ".jpg": kindPicture, ".jpeg": kindPicture, ".bmp": kindPicture, ".mtx": kindMatrix,
	".csv": kindTable, ".tsv": kindTable, ".txt": kindTable, ".msh": kindGmsh, ".vtk": kindVTK, ".vtu": kindVTU, ".y4m": kindY4M,
	".stl": kindSTL, ".ply": kindPLY, ".obj": kindOBJ,
	".mp4": kindVideo, ".mov": kindVideo, ".avi": kindVideo, ".mkv": kindVideo, ".mts": kindVideo, ".m2ts": kindVideo,
	".h264": kindVideo, ".264": kindVideo, ".h265": kindVideo, ".hevc": kindVideo, ".mxf": kindVideo, ".dv": kindVideo,
}
