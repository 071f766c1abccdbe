"""What the DICOM standard allows beyond a stack of CT slices."""

import gzip
import shutil
import warnings
from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
import SimpleITK as sitk
from fixtures_dicom import dataset, image, save
from pydicom import uid
from pydicom.pixels import apply_color_lut, apply_modality_lut

AXIAL = [1, 0, 0, 0, 1, 0]


def place(steps, origin=(0, 0, 0)):
    return nib.affines.from_matvec(np.diag(np.float64(steps)), origin)


def folder(name, planes, heights, prefix="IM", **attributes):
    Path(name).mkdir(exist_ok=True)
    for k, (plane, z) in enumerate(zip(planes, heights, strict=True)):
        own = {"ImagePositionPatient": [0, 0, z], "ImageOrientationPatient": AXIAL, "PixelSpacing": [1, 1], "InstanceNumber": k + 1}
        own |= {key: value(k) if callable(value) else value for key, value in attributes.items()}
        save(f"{name}/{prefix}{k}", image(plane, **own))


def stacks(c):
    values = c.random((8, 4, 5), "uint16") >> 4
    folder("one", values[:1], [55], SliceThickness=3)
    c.array("one/IM0", values[0], place([1, 1, 3], [0, 0, 55]))
    folder("placed", values[:1], [55])
    c.array("placed/IM0", values[0], place([1, 1, 1], [0, 0, 55]), itk=True)
    heights = np.array([0, 2, 4, 6, 12, 18, 24, 27])
    folder("gaps", values, heights.tolist(), RescaleSlope="0.5", RescaleIntercept="0")
    even = np.apply_along_axis(lambda v: np.interp(np.linspace(0, 27, 15), heights, v), 0, values / 2)
    c.array("gaps", even, place([1, 1, 27 / 14]), warning="resampled to 15 planes", tolerance=1e-6)
    folder("rounded", values, [round(0.625 * k + 1e-9, 1) for k in range(8)])
    c.array("rounded", values, place([1, 1, 4.4 / 7]))
    folder("jitter", values, [0, 3, 6, 9, 0.01, 2.99, 6.004, 9], SliceThickness=3)
    c.array("jitter", values.reshape(2, 4, 4, 5), place([1, 1, 3]))
    order = [3, 0, 4, 1, 2]
    folder("cine", values[order], [10] * 5, SliceThickness=8, TriggerTime=lambda k: 40 * order[k])
    c.array("cine", values[:5], place([1, 1, 8], [0, 0, 10]), interval=40)
    folder("sizes", values, range(8), PixelSpacing=lambda k: [0.5, 0.5] if k < 5 else [0.9, 0.9])
    c.error("sizes", "3 (CT, 5 of 4x5), 3.2 (CT, 3 of 4x5)")
    c.array("sizes", values[5:], place([0.9, 0.9, 1], [0, 0, 5]), series="3.2")
    folder("overlap", values, [0, 1, 2, 3, 4, 3, 4, 5], AcquisitionNumber=lambda k: 1 + k // 5)
    c.array("overlap", values[5:], place([1, 1, 1], [0, 0, 3]), series="3.2")
    folder("abreast", values, range(8), ImagePositionPatient=lambda k: [100 * (k // 4), 0, k % 4])
    c.array("abreast", values[4:], place([1, 1, 1], [100, 0, 0]), series="3.2")
    folder("phase", values, [0, 1, 2, 3] * 2, ImageType=lambda k: ["ORIGINAL", "PRIMARY", "MP"[k // 4]])
    c.array("phase", values[4:], series="3.2")
    for name, damage, words in (("emptied", lambda b: b"", "empty"), ("zeroed", lambda b: bytes(len(b)), "blank"), ("stub", lambda b: b[:140], "cut off")):
        folder(name, values, range(8))
        Path(f"{name}/IM7").write_bytes(damage(Path(f"{name}/IM7").read_bytes()))
        c.error(name, words)
    save("half.dcm", image(values, NumberOfFrames=4))
    c.error("half.dcm", "accounts for only 160 of its 320 bytes")

    folder("tilt", values, range(0, 40, 5), ImageOrientationPatient=[1, 0, 0, 0, 0.96, -0.28])
    c.array("tilt", values, [[1, 0, 0, 0], [0, 0.96, 0, 0], [0, -0.28, 5, 0]])
    series = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames("tilt"))
    c.all[-1]["corner"] = series.TransformIndexToPhysicalPoint((4, 3, 7))


def frames(c):
    values = c.random((6, 4, 5), "uint16") >> 4
    nuclear = {"SOPClassUID": uid.NuclearMedicineImageStorage, "Modality": "NM", "PixelSpacing": [4, 4]}
    detector = [dataset(ImagePositionPatient=[-250, -250, 900], ImageOrientationPatient=AXIAL)]
    for gap in (-4, 4):
        more = {"SpacingBetweenSlices": gap, "DetectorInformationSequence": detector, "FrameIncrementPointer": 0x00540080}
        save(f"spect{gap}.dcm", image(values, SliceVector=[1, 2, 3, 4, 5, 6], **nuclear | more))
        c.array(f"spect{gap}.dcm", values, place([4, 4, gap], [-250, -250, 900]), itk=True)
    save("gated.dcm", image(values, SliceVector=[1, 2, 3] * 2, TimeSlotVector=[1, 1, 1, 2, 2, 2], **nuclear | more), uid.ImplicitVRLittleEndian)
    c.array("gated.dcm", values.reshape(2, 3, 4, 5), place([4, 4, 4], [-250, -250, 900]))
    save("heads.dcm", image(values, DetectorVector=[1, 1, 1, 2, 2, 2], AngularViewVector=[1, 2, 3] * 2, **nuclear))
    c.error("heads.dcm", "3 (NM, 3 of 4x5), 3.2 (NM, 3 of 4x5)")
    c.array("heads.dcm", values[3:], place([4, 4, 1]), series="3.2")

    def region(side, units, delta):
        corners = {"RegionLocationMinX0": 0, "RegionLocationMinY0": 0, "RegionLocationMaxX1": side, "RegionLocationMaxY1": side}
        return dataset(PhysicalUnitsXDirection=units, PhysicalUnitsYDirection=3, PhysicalDeltaX=delta, PhysicalDeltaY=2 * delta, **corners)

    regions = [region(4, 4, 0.5), region(1, 3, 0.01), region(3, 3, 0.03)]
    save("echo.dcm", image(values, Modality="US", FrameTime=33.5, SequenceOfUltrasoundRegions=regions), uid.ImplicitVRLittleEndian)
    c.array("echo.dcm", values, place([0.3, 0.6, 1]), interval=33.5)
    for name in ("ImagerPixelSpacing", "NominalScannedPixelSpacing", "ImagePlanePixelSpacing"):
        save(f"{name}.dcm", image(values[0], **{name: [0.2, 0.4]}))
        c.array(f"{name}.dcm", values[0], place([0.4, 0.2, 1]))
    save("aspect.dcm", image(values[0], PixelAspectRatio=[3, 2]))
    c.array("aspect.dcm", values[0], place([1, 1.5, 1]))

    def enhanced(path, planes, heights, groups, **attributes):
        measures = dataset(PixelSpacing=[1, 1], SliceThickness=2, SpacingBetweenSlices=2)
        shared = dataset(PlaneOrientationSequence=[dataset(ImageOrientationPatient=AXIAL)], PixelMeasuresSequence=[measures])
        own = [dataset(PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, z])], **g) for z, g in zip(heights, groups, strict=True)]
        save(path, image(planes, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=own, **attributes))

    order = [4, 0, 5, 2, 1, 3]
    contents = [{"FrameContentSequence": [dataset(DimensionIndexValues=[k % 2 + 1, k // 2 + 1])]} for k in order]
    enhanced("indexed.dcm", values[order], [2 * (k % 2) for k in order], contents)
    c.array("indexed.dcm", values.reshape(3, 2, 4, 5), place([1, 1, 2]))
    enhanced("stacks.dcm", values, [0, 2, 4, 6, 8, 10], [{"FrameContentSequence": [dataset(StackID="12"[k // 4])]} for k in range(6)])
    c.array("stacks.dcm", values[4:], place([1, 1, 2], [0, 0, 8]), series="3.2")

    moments = [dataset(FrameContentSequence=[dataset(TemporalPositionIndex=k + 1)]) for k in order]
    save("run.dcm", image(values[order], PixelSpacing=[2, 2], SliceThickness=5, PerFrameFunctionalGroupsSequence=moments))
    c.array("run.dcm", values, place([2, 2, 5]), kinds=["domain", "domain", "list"])

    labels = c.rng.choice(np.uint8([0, 2, 7]), (5, 4, 6))
    labels[[1, 3]] = 0
    parts = [(n, z) for n in (2, 7) for z in (4, 2, 0)]
    groups = [{"SegmentIdentificationSequence": [dataset(ReferencedSegmentNumber=n)]} for n, _ in parts]
    for path, masks in {"seg.dcm": [labels[z] == n for n, z in parts], "seg-overlap.dcm": [labels[z] >= n for n, z in parts]}.items():
        bits = {"BitsAllocated": 1, "BitsStored": 1, "HighBit": 0, "PixelData": pydicom.pixels.pack_bits(np.uint8(masks))}
        enhanced(path, np.uint8(masks), [2 * z for _, z in parts], groups, Modality="SEG", SegmentationType="BINARY", **bits)
    c.array("seg.dcm", labels, place([1, 1, 2]))
    c.error("seg-overlap.dcm", "2 DICOM series")
    c.array("seg-overlap.dcm", np.uint8(7 * (labels == 7)), place([1, 1, 2]), series="3.2")


def tables(c):
    values = c.random((4, 5), "int8").astype("int16")
    table = dataset(ModalityLUTType="US")
    table.add_new(0x00283002, "SS", [100, -40, 16])
    table.add_new(0x00283006, "US", c.random(100, "uint16").tolist())
    d = image(values, ModalityLUTSequence=[table])
    save("table.dcm", d)
    c.array("table.dcm", apply_modality_lut(values, d))
    for name in ("rtdose.dcm", "rtdose_rle.dcm"):
        d = pydicom.dcmread(shutil.copy(pydicom.data.get_testdata_file(name), "."))
        c.array(name, d.pixel_array * float(d.DoseGridScaling), place([10, 10, 5], d.ImagePositionPatient))
    indices = np.arange(256, dtype="uint8").reshape(16, 16)
    for source in (pydicom.data.get_testdata_file("examples_palette.dcm"), *pydicom.data.get_palette_files("[hsw]*.dcm")):
        d, path = image(indices, "PALETTE COLOR"), "palette-" + Path(source).name
        d.update({e.tag: e for e in pydicom.dcmread(source) if 0x00281101 <= e.tag <= 0x00281223})
        save(path, d)
        c.array(path, apply_color_lut(indices, pydicom.dcmread(path)))
    film = c.random((4, 5), "uint16") >> 4
    save("film.dcm", image(film, "MONOCHROME1", 12, Modality="CR", SOPClassUID=uid.ComputedRadiographyImageStorage))
    c.array("film.dcm", sitk.GetArrayFromImage(sitk.ReadImage("film.dcm"))[0], warning="turned over")
    save("hounsfield.dcm", image(film, "MONOCHROME1", 12))
    c.array("hounsfield.dcm", film)


def mosaic(c):
    with warnings.catch_warnings(action="ignore"):
        from nibabel.nicom.dicomwrappers import wrapper_from_file
    packed = Path(nib.__file__).parent / "nicom/tests/data/siemens_dwi_0.dcm.gz"
    Path("mosaic.dcm").write_bytes(gzip.decompress(packed.read_bytes()))
    d = pydicom.dcmread("mosaic.dcm")
    d.Rows, d.Columns, d.PixelData = 28, 28, (c.random((28, 28), "uint16") >> 4).tobytes()
    d.save_as("mosaic.dcm")
    wrapper = wrapper_from_file("mosaic.dcm")
    c.array("mosaic.dcm", wrapper.get_unscaled_data().transpose(2, 0, 1), wrapper.affine[:, [1, 0, 2, 3]])
    d.Rows, d.Columns, d.PixelData = 30, 30, (c.random((30, 30), "uint16") >> 4).tobytes()
    d.save_as("mosaic-margin.dcm")
    c.array("mosaic-margin.dcm", d.pixel_array[:28, :28].reshape(7, 4, 7, 4).swapaxes(1, 2).reshape(49, 4, 4)[:48])


def make(c):
    for part in (stacks, frames, tables, mosaic):
        part(c)
