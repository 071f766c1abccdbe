"""DICOM in JPEG 2000, JPEG-LS and 12-bit JPEG, beside OpenJPEG, CharLS and libjpeg-turbo."""

import shutil
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
from fixtures_dicom import image, save
from pydicom import uid
from pydicom.encaps import generate_frames

LOSSY_ERROR = 1  # the wavelet of lossy JPEG 2000 is in floating point, so two decoders may round apart
SAMPLES = Path(pydicom.__file__).parent / "data/test_files"


def picture(c, bits, signed=False, colour=False):
    """Returns a picture of a random size with flat, smooth and noisy parts, which reach both ends of the range."""
    shape = (*c.rng.integers(1, 40, 2), *((3,) if colour else ()))
    values = np.clip(np.cumsum(c.rng.normal(0, 0.05, shape), 1) + c.rng.normal(0.5, 0.2, (shape[0], 1, *shape[2:])), 0, 1)
    values[:, shape[1] // 2 :] = np.where(c.rng.random(values[:, shape[1] // 2 :].shape) < 0.1, c.rng.integers(2), 0.5)
    values[::5] = c.rng.random(values[::5].shape)
    values = np.round(values * (2**bits - 1)) - signed * 2 ** (bits - 1)
    return values.astype(f"{'i' if signed else 'u'}{1 + (bits > 8)}")


def jpeg2000(c):
    for bits, signed, colour in ((16, 1, 0), (16, 0, 0), (12, 1, 0), (12, 0, 0), (8, 0, 0), (5, 1, 0), (8, 0, 1), (12, 0, 1)):
        name, values = f"j2k-{bits}-{signed}-{colour}.dcm", picture(c, bits, signed, colour)
        frames = np.stack([values, values[::-1]])
        packed = [imagecodecs.jpeg2k_encode(f.copy(), codecformat="JP2" if bits == 12 else "J2K", bitspersample=bits) for f in frames]
        save(name, image(frames, "RGB" if colour else None, bits), uid.JPEG2000Lossless, packed, 1 + signed)
        c.array(name, frames)
    values = picture(c, 8)
    packed = imagecodecs.jpeg2k_encode(values, 30, codecformat="J2K", reversible=False)
    save("j2k-lossy.dcm", image(values), uid.JPEG2000, [packed])
    c.array("j2k-lossy.dcm", imagecodecs.jpeg2k_decode(packed), tolerance=LOSSY_ERROR)
    save("htj2k.dcm", image(values), uid.HTJ2KLossless, [imagecodecs.htj2k_encode(values)])
    c.array("htj2k.dcm", values)
    for name in ("693_J2KI", "J2K_pixelrep_mismatch", "MR_small_jp2klossless", "GDCMJ2K_TextGBR", "SC_rgb_gdcm_KY", "JPEG2000"):
        d = pydicom.dcmread(shutil.copy(SAMPLES / f"{name}.dcm", "."))
        # pydicom decodes through Pillow, which fails on the JP2 file in one of these.
        values = imagecodecs.jpeg2k_decode(next(generate_frames(d.PixelData))) if name == "GDCMJ2K_TextGBR" else d.pixel_array
        values = pydicom.pixels.apply_rescale(values, d).astype(values.dtype)
        c.array(f"{name}.dcm", values, tolerance=LOSSY_ERROR * (d.file_meta.TransferSyntaxUID == uid.JPEG2000), read_only=True)

    values = c.random((7, 9, 11)) >> 3
    for folder in ("j2k-series", "j2k-cut", "j2k-damaged"):
        Path(folder).mkdir()
        for k, plane in enumerate(values):
            packed = imagecodecs.jpeg2k_encode(plane, codecformat="J2K", bitspersample=13 + k % 2)
            if k == 5 and folder == "j2k-cut":
                packed = packed[:-40]
            elif k == 5 and folder == "j2k-damaged":
                packed = packed.replace(b"\xff\x52", b"\xff\x64", 1)  # its style of coding becomes a comment
            save(f"{folder}/{k}.dcm", image(plane, ImagePositionPatient=[0, 0, k]), uid.JPEG2000Lossless, [packed])
    c.array("j2k-series", values)
    c.error("j2k-cut", "5.dcm: the file is cut off")
    c.error("j2k-damaged", "5.dcm: its JPEG 2000 data is damaged")


def jpeg_ls(c):
    for k in range(24):
        bits, signed, colour, near = (8, 16, 11)[k % 3], k % 6 == 1, k % 4 == 2, (0, 0, 0, 1, 5)[k % 5]
        values = picture(c, bits, signed, colour)
        packed = imagecodecs.jpegls_encode(values.view(f"u{values.itemsize}"), near)
        name = f"ls-{k}.dcm"
        save(name, image(values, "RGB" if colour else None), uid.JPEGLSNearLossless if near else uid.JPEGLSLossless, [packed], 1 + k % 2)
        c.array(name, imagecodecs.jpegls_decode(packed).view(values.dtype).reshape(values.shape), read_only=True)
    for name in ("JPEGLSNearLossless_08", "JPEGLSNearLossless_16", "SC_rgb_jls_lossy_line", "SC_rgb_jls_lossy_sample", "JPGExtended"):
        d = pydicom.dcmread(shutil.copy(SAMPLES / f"{name}.dcm", "."))
        decode = imagecodecs.jpeg8_decode if name == "JPGExtended" else imagecodecs.jpegls_decode
        c.array(f"{name}.dcm", decode(next(generate_frames(d.PixelData, number_of_frames=1))), read_only=True)


def extended(c):
    for k, quality in enumerate((5, 60, 90, 100)):
        values, signed = picture(c, 12), k == 2
        packed = imagecodecs.jpeg8_encode(values, quality, bitspersample=12)
        save(f"extended{k}.dcm", image(values, bits=12, PixelRepresentation=int(signed)), uid.JPEGExtended12Bit, [packed])
        values = imagecodecs.jpeg8_decode(packed)
        c.array(f"extended{k}.dcm", values.view("int16") << 4 >> 4 if signed else values, read_only=True)
    save("mpeg.dcm", image(values), uid.MPEG2MPML, [packed])
    c.error("mpeg.dcm", "gdcmconv --raw")


def make(c):
    jpeg2000(c)
    jpeg_ls(c)
    extended(c)
