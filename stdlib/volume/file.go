package volume

import (
	"errors"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Options say what a file cannot say itself. The zero Options suit any file that holds one array.
type Options struct {
	// Variable names an array of a MAT-file, an HDF5 file, a Zarr store or a .npz archive, such as "RF", "param.fs", "runs(2).x",
	// "list{1}", "scan/rf", the attribute "scan/rf@fs", or "1" for the second level of an OME-Zarr image. By default, or for
	// a group, it is the one that has more axes than the others. An ending such as "[0,2]" takes one index of the first axes.
	Variable string

	// Series names one of several DICOM or TIFF series, as [List] gives it, or by its Series Instance UID.
	Series string

	// Scan is the folder or the file of the scan on which an RT structure set was drawn. By default it is looked for
	// in the set's own folder, and in those in it and beside it.
	Scan string

	// Shape, slowest axis first, makes the file be read as raw values of the given Type, which start Offset bytes into
	// it and are little-endian unless BigEndian is set. An Offset of -1 means that they end the file.
	Shape     []int
	Type      gpu.DType
	Offset    int
	BigEndian bool

	// Device is where the data goes. By default it is gpu.Default().
	Device *gpu.Device
}

// Read returns the volume in a file or a folder, on the default device, or on the CPU if it would fill over half a GPU.
//
// It finds the format from the content: NIfTI, Analyze, NRRD, MetaImage, DICOM, TIFF, PNG, JPEG, BMP, .npy, .npz, MAT, HDF5,
// Zarr or OME-Zarr; or a folder of DICOM files, which go by position, or of slices, which go by name in natural order.
// A slope and an intercept are applied, which gives float32, or float64 for a stored type of more than 16 bits;
// DICOM's whole numbers stay int16 or int32. Arrays from MAT-files keep MATLAB's order of indices.
//
// An RT structure set gives labels on the grid of its scan, with 1 for the first name that [List] gives.
// [Options].Variable takes one structure as a mask.
func Read(path string) (*Volume, error) { return ReadWith(path, Options{}) }

// ReadWith returns a volume as [Read] does, with a choice of variable, series or device, or from a raw file.
func ReadWith(path string, options Options) (_ *Volume, err error) {
	defer raw.Catch(&err)
	r, err := Open(path, options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.finish(r.file.All())
}

// List returns the names that [Options] can choose from: the arrays of a MAT-file, an HDF5 file, a Zarr store or a .npz archive,
// the DICOM series of a folder, or the series of a DICOM or TIFF file that has several. For any other file it returns none.
func List(path string) ([]string, error) { return format.Names(path) }

// Write replaces the file at path with v, in one step, so that a failure leaves the old file whole.
//
// The extension chooses the format. NIfTI (.nii, .nii.gz, .hdr), NRRD (.nrrd, .nhdr), MetaImage (.mha, .mhd), OME-Zarr (.zarr),
// and HDF5 (.h5) and MAT (.mat), in which the array is named data, keep the geometry;
// TIFF (.tif) keeps the axes and spacing for ImageJ; .npy, .png, .csv and .raw keep only the values.
func Write(path string, v *Volume) (err error) {
	defer raw.Catch(&err)
	if v == nil || v.Data == nil {
		return dense.WriteFailure(path, errors.New("the volume has no data"))
	}
	a, release := dense.FromDevice(v.Data)
	defer release()
	a.Geometry = dense.Geometry(v.Geometry)
	warnings, err := format.Write(path, a)
	format.Warn(path, warnings)
	return err
}

// finish turns what was read into a volume on the reader's device.
func (r *Reader) finish(a *dense.Array, err error) (*Volume, error) {
	if err != nil {
		return nil, input.Failure(r.path, err)
	}
	device := r.device
	if brick.TooLarge(device, len(a.Data)) {
		device = gpu.CPU()
		format.Warn(r.path, []string{"it would fill over half of the GPU, so it stays in host memory; volume.NewStream works on it there"})
	}
	return &Volume{a.ToDevice(device), Geometry(a.Geometry)}, nil
}
