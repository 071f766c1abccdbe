"""Small inputs, most of them files as scanners and other programs save them, with their right answers.

usage: files.py GOPHERSCOPE [PART_OF_A_NAME]
Each case stands for a kind of fault. It prints the cases that fail.
"""
import gzip
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import PIL.Image
import pydicom
import SimpleITK as sitk
import tifffile
from numpy.testing import assert_allclose, assert_equal

AXIAL = [1, 0, 0, 0, 1, 0]
Case = Callable[[], None]
CASES: list[Case] = []
binary: str | Path = "gopherscope"


def case(function: Case) -> Case:
    CASES.append(function)
    return function


def cli(*args: str) -> str:
    done = subprocess.run([binary, *args], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def info(path: str) -> Any:
    return json.loads(cli("info", "--json", path))


def values(path: str) -> np.ndarray:
    cli("convert", path, "values.npy")
    return np.load("values.npy")


def converted(path: str, name: str) -> sitk.Image:
    cli("convert", path, name)
    return sitk.ReadImage(name)


def same_place(a: sitk.Image, b: sitk.Image) -> None:
    for index in (0, 0, 0), tuple(n - 1 for n in a.GetSize()):
        assert_allclose(b.TransformIndexToPhysicalPoint(index), a.TransformIndexToPhysicalPoint(index), atol=1e-3)


def item(**tags: Any) -> list[pydicom.Dataset]:
    data = pydicom.Dataset()
    for name, value in tags.items():
        setattr(data, name, value)
    return [data]


def dicom(path: str, sop: str, modality: str, pixels: np.ndarray, photometric: str = "MONOCHROME2", **tags: Any) -> str:
    data = item(SOPClassUID="1.2.840.10008.5.1.4.1.1." + sop, SOPInstanceUID=pydicom.uid.generate_uid(), Modality=modality,
                SeriesInstanceUID="1.2.3.4", StudyInstanceUID="1.2.3", SeriesNumber=1, **tags)[0]
    data.file_meta = pydicom.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    data.set_pixel_data(np.asarray(pixels), photometric, 8 * pixels.itemsize)
    Path(path).parent.mkdir(exist_ok=True)
    data.save_as(path, enforce_file_format=True)
    return path


def flat(value: int, *shape: int) -> np.ndarray:
    return np.full(shape or (4, 4), value, np.uint16)


def ct_slice(path: str, value: int, z: float, **tags: Any) -> str:
    place = {"ImagePositionPatient": [0, 0, z], "ImageOrientationPatient": AXIAL, "PixelSpacing": [1, 1]}
    return dicom(path, "2", "CT", flat(value), **place | tags)


def two_forms(change: list[list[float]], code: int) -> None:
    """A ball in a NIfTI file whose sform was edited by a registration, and its mask from the recipe."""
    z, y, x = np.mgrid[:24, :24, :24] - 12
    ball = (x * x + y * y + z * z < 40) * 100 + np.random.default_rng(0).normal(0, 3, x.shape)
    scanner = np.diag([2.0, 2, 2, 1])
    image = nibabel.Nifti1Image(ball.astype("f4"), None)
    image.set_qform(scanner, 1)
    image.set_sform(np.array(change) @ scanner, code)
    nibabel.save(image, "in.nii")
    cli("run", "segment-volume", "-p", "input=in.nii", "-p", "classes=2", "-p", "output=mask.nii.gz")
    assert_allclose(nibabel.load("mask.nii.gz").affine, image.affine, atol=1e-3)
    same_place(sitk.ReadImage("in.nii"), sitk.ReadImage("mask.nii.gz"))


def cell(code: str) -> Any:
    """Run one cell, and return the values that it records."""
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": code}]
    Path("one.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))
    cli("run", "one.ipynb", "--results", "results.json")
    return json.loads(Path("results.json").read_text())["values"]


def ffmpeg(line: str) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *line.split()], check=True)


@case
def a_mask_lies_on_its_input_in_itk_and_in_nibabel() -> None:
    c, s = np.cos(0.2), np.sin(0.2)
    two_forms([[c, -s, 0, 5], [s, c, 0, -40], [0, 0, 1, 7], [0, 0, 0, 1]], 2)


@case
def one_slice_keeps_its_place() -> None:
    ct_slice("one.dcm", 1, 55)
    for name in "one.nrrd", "one.mha", "one.nii":
        same_place(sitk.ReadImage("one.dcm"), converted("one.dcm", name))


@case
def micrometres_keep_their_size() -> None:
    image = nibabel.Nifti1Image(np.zeros((4, 5, 6), "i2"), np.diag([20.0, 20, 30, 1]))
    image.header.set_xyzt_units("micron")
    nibabel.save(image, "small.nii")
    assert_allclose(converted("small.nii", "small.nrrd").GetSpacing(), [0.02, 0.02, 0.03], rtol=1e-5)


@case
def a_displacement_field_stays_one() -> None:
    sitk.WriteImage(sitk.GetImageFromArray(np.ones((6, 5, 4, 3), "f4"), isVector=True), "field.nii")
    assert_equal(converted("field.nii", "out.nii").GetNumberOfComponentsPerPixel(), 3)


@case
def uneven_slices_lie_where_they_were_taken() -> None:
    for k, z in enumerate([0, 2, 4, 6, 12, 18, 24]):
        ct_slice(f"uneven/{k}.dcm", 100 * z, z)
    image = converted("uneven", "uneven.nrrd")
    for k in range(image.GetDepth()):
        assert_allclose(image[0, 0, k], 100 * image.TransformIndexToPhysicalPoint((0, 0, k))[2], atol=1)


@case
def a_tilted_gantry_gives_a_nifti_file_that_itk_opens() -> None:
    for k in range(6):
        ct_slice(f"tilt/{k}.dcm", k, 5 * k, ImageOrientationPatient=[1, 0, 0, 0, 0.965926, -0.258819])
    converted("tilt", "tilt.nii.gz")


@case
def spect_is_not_mirrored() -> None:
    dicom("spect.dcm", "20", "NM", flat(1, 5, 4, 4), PixelSpacing=[4, 4], SpacingBetweenSlices=-4, SliceThickness=4,
          ImageType=["ORIGINAL", "PRIMARY", "RECON TOMO", "EMISSION"], NumberOfSlices=5, SliceVector=[1, 2, 3, 4, 5],
          FrameIncrementPointer=0x00540080,
          DetectorInformationSequence=item(ImagePositionPatient=[-250, -250, 900], ImageOrientationPatient=AXIAL))
    same_place(sitk.ReadImage("spect.dcm"), converted("spect.dcm", "spect.nrrd"))


@case
def a_cine_of_one_slice_has_time_and_not_depth() -> None:
    for t in range(6):
        ct_slice(f"cine/{t}.dcm", t, 10, SliceThickness=8, InstanceNumber=t + 1, TriggerTime=40 * t)
    got = info("cine")
    assert got["shape"][0] == 6 and not any(got["direction"][0]), got


@case
def a_mosaic_is_a_volume() -> None:
    packed = Path(nibabel.__file__).parent / "nicom/tests/data/siemens_dwi_0.dcm.gz"
    Path("mosaic.dcm").write_bytes(gzip.decompress(packed.read_bytes()))
    assert_equal(info("mosaic.dcm")["shape"], [48, 128, 128])


@case
def enhanced_frames_go_by_their_dimension_index() -> None:
    order = [(0, 0), (0, 1), (1, 1), (1, 0)]
    dicom("enhanced.dcm", "4.1", "MR", np.stack([flat(100 * t + z) for z, t in order]),
          SharedFunctionalGroupsSequence=item(PlaneOrientationSequence=item(ImageOrientationPatient=AXIAL),
                                              PixelMeasuresSequence=item(PixelSpacing=[1, 1], SliceThickness=2)),
          DimensionIndexSequence=[item(DimensionIndexPointer=p, FunctionalGroupPointer=0x00209111)[0] for p in (0x00209057, 0x00209128)],
          PerFrameFunctionalGroupsSequence=[item(
              PlanePositionSequence=item(ImagePositionPatient=[0, 0, 2 * z]),
              FrameContentSequence=item(StackID="1", InStackPositionNumber=z + 1, TemporalPositionIndex=t + 1,
                                        DimensionIndexValues=[z + 1, t + 1]))[0] for z, t in order])
    assert_equal(values("enhanced.dcm")[..., 0, 0], [[0, 1], [100, 101]])


@case
def a_modality_table_is_applied() -> None:
    table = item(ModalityLUTType="US")
    table[0].add_new(0x00283002, "US", [16, 0, 16])
    table[0].add_new(0x00283006, "US", list(range(1000, 2600, 100)))
    dicom("table.dcm", "12.1", "XA", np.arange(16, dtype="u2").reshape(4, 4), ModalityLUTSequence=table)
    assert_equal(values("table.dcm").ravel(), np.arange(1000, 2600, 100))


@case
def a_dose_is_in_grays() -> None:
    path = pydicom.data.get_testdata_file("rtdose.dcm")
    dose = pydicom.dcmread(path)
    assert_allclose(values(path), dose.pixel_array * float(dose.DoseGridScaling), rtol=1e-5)


@case
def segments_keep_their_numbers() -> None:
    dicom("seg.dcm", "66.4", "SEG", np.ones((4, 4, 4), "u1"),
          SharedFunctionalGroupsSequence=item(PlaneOrientationSequence=item(ImageOrientationPatient=AXIAL),
                                              PixelMeasuresSequence=item(PixelSpacing=[1, 1], SliceThickness=2, SpacingBetweenSlices=2)),
          PerFrameFunctionalGroupsSequence=[item(PlanePositionSequence=item(ImagePositionPatient=[0, 0, 2 * z]),
                                                 SegmentIdentificationSequence=item(ReferencedSegmentNumber=1 + z // 2))[0] for z in range(4)])
    assert_equal(values("seg.dcm")[:, 0, 0], [1, 1, 2, 2])


@case
def slices_of_two_pixel_sizes_are_two_series() -> None:
    for z in range(4):
        ct_slice(f"sizes/{z}.dcm", z, 2 * z, PixelSpacing=[0.5, 0.5] if z < 2 else [0.9, 0.9], InstanceNumber=z + 1)
    assert_equal(len(info("sizes").get("series", [])), 2)


@case
def imagej_may_give_depth_its_own_unit() -> None:
    tifffile.imwrite("stack.tif", np.zeros((6, 5, 7), "u2"), imagej=True, resolution=(1 / 100, 1 / 100),
                     metadata={"axes": "ZYX", "unit": "nm", "zunit": "um", "spacing": 0.5})
    spacing = info("stack.tif")["spacing"]
    assert_allclose(spacing[0] / spacing[1], 5)


@case
def a_hyperstack_keeps_its_axes_for_imagej() -> None:
    tifffile.imwrite("in.tif", np.zeros((6, 2, 5, 7), "u2"), imagej=True, resolution=(2, 2),
                     metadata={"axes": "ZCYX", "unit": "um", "spacing": 3})
    cli("convert", "in.tif", "out.tif")
    written = tifffile.TiffFile("out.tif")
    assert_equal((written.series[0].axes, (written.imagej_metadata or {}).get("spacing")), ("ZCYX", 3))


@case
def a_photograph_stands_as_every_viewer_shows_it() -> None:
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.new("RGB", (32, 16)).save("photo.jpg", exif=exif)
    assert_equal(info("photo.jpg")["shape"], [32, 16, 3])


@case
def a_time_lapse_is_not_damaged() -> None:
    ffmpeg("-f lavfi -i smptebars=s=64x48:r=0.5 -frames 12 -pix_fmt yuv420p slow.mp4")
    assert_equal(len(values("slow.mp4")), 12)


@case
def a_capture_may_start_between_key_frames() -> None:
    ffmpeg("-f lavfi -i testsrc2=s=320x240:r=25:d=4 -g 12 -pix_fmt yuv420p whole.ts")
    whole = Path("whole.ts").read_bytes()
    Path("late.ts").write_bytes(whole[len(whole) // 188 // 3 * 188:])
    assert len(values("late.ts")) > 50


@case
def a_sequence_from_slicer_has_time_last_in_nifti() -> None:
    frames = np.arange(6 * 5 * 4 * 7, dtype="<i2").reshape(6, 5, 4, 7)
    Path("beat.seq.nrrd").write_bytes(
        b"NRRD0005\ntype: short\ndimension: 4\nspace: right-anterior-superior\nsizes: 7 4 5 6\n"
        b"space directions: none (2,0,0) (0,3,0) (0,0,4)\nkinds: list domain domain domain\n"
        b"endian: little\nencoding: raw\nspace origin: (10,20,30)\n\n" + frames.tobytes())
    cli("convert", "beat.seq.nrrd", "beat.nii")
    image = nibabel.load("beat.nii")
    assert image.shape[:3] == (4, 5, 6), f"shape {image.shape}, voxels of {np.array(image.header.get_zooms()[:3])} mm"
    assert_allclose(image.affine[:3], [[2, 0, 0, 10], [0, 3, 0, 20], [0, 0, 4, 30]])
    assert_equal(np.squeeze(image.dataobj), frames.transpose(2, 1, 0, 3))


@case
def a_half_turn_keeps_the_edge() -> None:
    lost = cell("""
        a := gpu.Full(gpu.Float32, 1, 64, 64)
        y := gpu.Arange(gpu.Float64, 64).Sub(31.5).Reshape(64, 1)
        x := y.Reshape(1, 64)
        s, c := math.Sincos(math.Pi)
        at := gpu.Stack(0, y.Mul(c).Sub(x.Mul(s)), y.Mul(s).Add(x.Mul(c))).Add(31.5)
        report.Value("lost", ndimage.Resample(a, ndimage.Linear, at).Equal(0).Sum())""")["lost"]
    assert lost == 0, f"{lost} pixels of a white picture turned black"


@case
def a_valid_convolution_takes_its_arrays_in_either_order() -> None:
    got = cell("""
        kernel, signal := gpu.FromSlice([]float64{1, 2}), gpu.FromSlice([]float64{3, 1, 4, 1, 5})
        report.Value("valid", fft.Convolve(kernel, signal, fft.Valid))""")["valid"]
    assert_allclose(got, np.convolve([1, 2], [3, 1, 4, 1, 5], "valid"))


@case
def a_mask_in_another_orientation_covers_the_same_voxels() -> None:
    inside = np.zeros((12, 16, 20), "u1")
    inside[2:10, 2:7, 2:9] = 1
    mask = sitk.GetImageFromArray(inside)
    sitk.WriteImage(sitk.DICOMOrient(mask, "RAS"), "mask.nii")
    sitk.WriteImage(sitk.GetImageFromArray(np.random.default_rng(0).normal(0, 1, inside.shape)), "scan.nii")
    cli("run", "segment-volume", "-p", "input=scan.nii", "-p", "classes=2", "-p", "mask=mask.nii", "-p", "output=labels.npy")
    assert_equal(np.load("labels.npy") > 0, inside > 0)


@case
def one_radius_makes_a_ball() -> None:
    got = cell("""
        point := gpu.Arange(gpu.Int32, 125).Reshape(5, 5, 5).Equal(62)
        report.Value("voxels", ndimage.Dilate(point, ndimage.Ball(1)).Sum())""")["voxels"]
    assert_equal(got, 7)


def leaves_alone(path: str, *args: str) -> None:
    """The command may refuse, or find another name, but the file stays as it was."""
    before = Path(path).read_bytes()
    subprocess.run([binary, *args], capture_output=True, check=False)
    assert Path(path).read_bytes() == before, f"{path} was replaced"


@case
def an_output_does_not_replace_the_data_file_of_its_input() -> None:
    sitk.WriteImage(sitk.GetImageFromArray(np.random.default_rng(0).normal(0, 1, (8, 9, 10))), "ct.mhd")
    leaves_alone("ct.raw", "run", "segment-volume", "-p", "input=ct.mhd", "-p", "classes=2", "-p", "output=ct.nhdr")


@case
def a_row_of_units_counts() -> None:
    escapes = []
    for head in "label,mua (1/cm),mus (1/cm),g,n", "label,mua,mus,g,n\n,1/cm,1/cm,,":
        Path("tissues.csv").write_text(head + "\n1,0.2,100,0.9,1.37\n")
        sitk.WriteImage(sitk.GetImageFromArray(np.pad(np.ones((12, 12, 12), "u1"), 2)), "cube.nrrd")
        cli("run", "light-in-mesh", "-p", "input=cube.nrrd", "-p", "tissues=tissues.csv", "-p", "source=7,7,7", "-p", "order=1",
            "--results", "r.json")
        escapes.append(json.loads(Path("r.json").read_text())["values"]["escape"])
    assert_allclose(*escapes, rtol=1e-6)


def failures(path: str, cases: list[Case]) -> list[str]:
    """Run each case in a folder of its own, and return the names of those that fail."""
    global binary
    binary, failed, home = Path(path).resolve(), [], Path.cwd()
    warnings.simplefilter("ignore")
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    for function in cases:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                function()
            except (AssertionError, RuntimeError) as error:
                failed.append(function.__name__)
                print(f"{function.__name__}: {' '.join(str(error).split())[-170:]}")
            os.chdir(home)
    return failed


if __name__ == "__main__":
    chosen = [function for function in CASES if "".join(sys.argv[2:]) in function.__name__]
    count = len(failures(sys.argv[1], chosen))
    print(f"{len(chosen) - count} of {len(chosen)} pass")
    sys.exit(count > 0)
