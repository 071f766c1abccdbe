"""DICOM files and series. Every one holds made-up details of a patient, marked SECRET, which must reach no output."""

import shutil
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
from fixtures_pictures import JPEG_ERROR, smooth
from pydicom import uid
from pydicom.encaps import encapsulate


def dataset(**attributes):
    d = pydicom.Dataset()
    for name, value in attributes.items():
        setattr(d, name, value)
    return d


def decimals(values):
    return [f"{x:.9f}" for x in values]


def image(values, colour=None, bits=None, **attributes):
    d = dataset(SOPClassUID=uid.CTImageStorage, Modality="CT", SeriesInstanceUID="1.2.3", SeriesNumber=3)
    d.update(dataset(PatientName="SECRET^Name", PatientID="SECRET", SeriesDescription="SECRET", StudyDescription="SECRET"))
    d.set_pixel_data(values, colour or "MONOCHROME2", bits or 8 * values.itemsize)
    # Nested items of undefined length, with attributes that must not be taken for the image's own.
    d.IconImageSequence = [dataset(Rows=1, Columns=2, BitsAllocated=8, PixelData=b"12", ReferencedImageSequence=[dataset(PatientID="SECRET")])]
    d["IconImageSequence"].is_undefined_length = True
    d.IconImageSequence[0].is_undefined_length_sequence_item = True
    d.update(dataset(**attributes))
    return d


def save(path, d, syntax=None, frames=None, fragments=1):
    if syntax:
        d.file_meta.TransferSyntaxUID = syntax
    if frames:
        d.PixelData = encapsulate(frames, fragments)
        d["PixelData"].VR = "OB"
    d.save_as(path, enforce_file_format=True)


def files(c):
    values = c.random((3, 6, 7))
    for name, syntax in {"implicit": uid.ImplicitVRLittleEndian, "explicit": None, "deflated": uid.DeflatedExplicitVRLittleEndian}.items():
        save(f"{name}.dcm", image(values), syntax)
        c.array(f"{name}.dcm", values)
    d = image(values, PixelData=values.astype(">i2").tobytes())
    d.file_meta.TransferSyntaxUID = uid.ExplicitVRBigEndian
    pydicom.dcmwrite("big.dcm", d, little_endian=False, implicit_vr=False, enforce_file_format=True)
    c.array("big.dcm", values)
    d = image(values[0])
    del d.file_meta
    d.save_as("bare", implicit_vr=True)
    c.array("bare", values[0])
    save("dirty-bits.dcm", image(values, BitsStored=12, HighBit=11))
    c.array("dirty-bits.dcm", values << 4 >> 4)
    bits = np.uint8(values > 0)
    save("one-bit.dcm", image(bits, BitsAllocated=1, BitsStored=1, HighBit=0, PixelData=pydicom.pixels.pack_bits(bits)))
    c.array("one-bit.dcm", bits)
    save("rescaled.dcm", image(values, RescaleSlope="0.3", RescaleIntercept="-7.5"))
    c.array("rescaled.dcm", values * 0.3 - 7.5)
    save("widened.dcm", image(values.view("uint16"), RescaleSlope="1", RescaleIntercept="-1024"))
    c.array("widened.dcm", np.int32(values.view("uint16")) - 1024)

    rgb = c.random((2, 5, 4, 3), "uint8")
    save("planar.dcm", image(rgb, "RGB", PlanarConfiguration=1, PixelData=rgb.transpose(0, 3, 1, 2).tobytes()))
    c.array("planar.dcm", rgb)
    save("ybr.dcm", image(rgb, "YBR_FULL"))
    c.array("ybr.dcm", pydicom.dcmread("ybr.dcm").pixel_array, tolerance=1)
    for name, data, colour in (("rle", values, None), ("rle-flat", values // 30000, None), ("rle-rgb", rgb, "RGB")):
        d = image(data, colour)
        d.compress(uid.RLELossless)
        save(f"{name}.dcm", d)
        c.array(f"{name}.dcm", data)
    for predictor in range(1, 8):
        data, depth = (values, 16) if predictor % 2 else (values.view("uint16") >> 4, 12)
        frames = [imagecodecs.jpeg8_encode(f.view("uint16"), lossless=True, predictor=predictor, bitspersample=depth) for f in data]
        save(f"lossless{predictor}.dcm", image(data, bits=depth), uid.JPEGLossless, frames, 1 + predictor % 3)
        c.array(f"lossless{predictor}.dcm", data)
    frames = [imagecodecs.jpeg8_encode(f, lossless=True, colorspace="RGB", outcolorspace="RGB") for f in rgb]
    save("lossless-rgb.dcm", image(rgb, "RGB"), uid.JPEGLosslessSV1, frames)
    c.array("lossless-rgb.dcm", rgb)
    for name, data, colour in (("baseline", smooth(12, 20)[..., 2].copy(), None), ("baseline-colour", smooth(12, 20), "YBR_FULL")):
        packed = imagecodecs.jpeg8_encode(data, subsampling="444")
        save(f"{name}.dcm", image(data, colour), uid.JPEGBaseline8Bit, [packed])
        c.array(f"{name}.dcm", imagecodecs.jpeg8_decode(packed), tolerance=JPEG_ERROR)


def series(c):
    lps = c.oblique()
    lps[:3, 2] = 2.5 * np.cross(lps[:3, 0] / 0.7, lps[:3, 1] / 1.3) + 0.4 * lps[:3, 1]  # a tilted gantry
    cosines, spacing = decimals([*lps[:3, 0] / 0.7, *lps[:3, 1] / 1.3]), ["1.3", "0.7"]
    values = c.random((6, 4, 5), "uint16") >> 4

    def position(k):
        return decimals((lps @ [0, 0, k, 1])[:3])

    def write(folder, planes, places=range(6), prefix="", **attributes):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for plane, k, name in zip(planes, places, c.rng.permutation(len(planes)), strict=True):
            own = {"ImagePositionPatient": position(k), "ImageOrientationPatient": cosines, "PixelSpacing": spacing, "InstanceNumber": name}
            own |= {key: value(k) if callable(value) else value for key, value in attributes.items()}
            save(f"{folder}/{prefix}IM{name}", image(plane, **own))

    write("series", values, RescaleIntercept="-1024", RescaleSlope="1")
    Path("series/README.txt").write_text("a stray file")
    Path("series/empty").touch()
    shutil.copy("colour.jpg", "series")
    shutil.copy("series/IM2", "series/IM2 copy")
    report = dataset(SOPClassUID=uid.BasicTextSRStorage, SOPInstanceUID="1.2.9", PatientName="SECRET")
    report.save_as("series/report.dcm", implicit_vr=True, enforce_file_format=True)
    c.array("series", np.int16(values) - 1024, lps, warning="copies")
    write("disc/DICOM/S1", values, RescaleSlope=lambda k: f"{k + 0.5}", RescaleIntercept="0")
    c.array("disc", values * (np.arange(6) + 0.5)[:, None, None], lps)
    write("gap", values, (0, 1, 2, 4, 5, 6))
    c.array("gap", np.insert(values, 3, (values[2] + values[3] + 1) // 2, 0), lps, warning="resampled to 7 planes", tolerance=1)  # halves round either way
    write("times", values[:3], range(3), "b", TemporalPositionIdentifier=1)
    write("times", values[3:], range(3), "a", TemporalPositionIdentifier=2)
    c.array("times", values.reshape(2, 3, 4, 5), lps)
    write("several", values)
    write("several", values[::-1], prefix="b", SeriesInstanceUID="1.2.4", SeriesNumber=7)
    write("several", values[:1], [0], "scout", ImageOrientationPatient=[1, 0, 0, 0, 0, -1])
    c.error("several", "3 (CT, 6 of 4x5), 3.2 (CT, 1 of 4x5), 7 (CT, 6 of 4x5)")
    c.array("several", values, lps, series="3")
    c.array("several", values[::-1], lps, series="1.2.4")
    write("broken", values)
    Path("broken/IM3").write_bytes(Path("broken/IM3").read_bytes()[:-9])
    c.error("broken", "IM3: the file is cut off")

    order = [4, 0, 5, 2, 1, 3]
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=cosines)],
        PixelMeasuresSequence=[dataset(PixelSpacing=spacing)],
        PixelValueTransformationSequence=[dataset(RescaleSlope="2", RescaleIntercept="-5")],
    )
    frames = [dataset(PlanePositionSequence=[dataset(ImagePositionPatient=position(k))]) for k in order]
    d = image(values[order], SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=frames)
    save("enhanced.dcm", d, uid.ImplicitVRLittleEndian)
    c.array("enhanced.dcm", 2 * np.int16(values) - 5, lps)


def make(c):
    files(c)
    series(c)
