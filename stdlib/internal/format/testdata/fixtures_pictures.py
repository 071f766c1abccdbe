"""TIFF, PNG, JPEG, BMP and folders of them."""

from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from fixtures_arrays import REAL
from PIL import Image, ImageOps

JPEG_ERROR = 3  # between two decoders' inverse DCT and colour rounding


def smooth(height, width):
    y, x = np.mgrid[:height, :width]
    return np.uint8(np.stack([3 * x + 20, 200 - 4 * y, 2 * (x + y)], -1))


def tiffs(c):
    def record(path, lps=None, **more):
        values = tifffile.imread(path, series=int(more.get("series", 1)) - 1)
        c.array(path, values.astype({"bool": "uint8", "float16": "float32"}.get(values.dtype.name, values.dtype)), lps, **more)

    def save(name, values, lps=None, tolerance=0, case=None, **options):
        tifffile.imwrite(f"{name}.tif", values, **{"photometric": "minisblack"} | options)
        record(f"{name}.tif", lps, tolerance=tolerance, **case or {})

    codecs = [None, "lzw", "zlib", "packbits", "zstd"]
    for i, dtype in enumerate([*REAL, "float16", "complex64"]):
        for k, order in enumerate("<>"):
            codec = codecs[(i + 2 * k) % len(codecs)]
            predict = codec in ("lzw", "zlib", "zstd") and dtype not in ("complex64", "int64", "uint64")
            layout = {"tile": (16, 16)} if i % 2 else {"rowsperstrip": 4}
            values = c.random((2, 18, 21), dtype)
            save(f"{dtype}-{k}", values, byteorder=order, compression=codec, predictor=predict, bigtiff=i % 3 == k, metadata=None, **layout)
    for name, shape in {"contig": (2, 7, 5, 3), "separate": (2, 3, 7, 5)}.items():
        case = {"orders": {"nii": [1, 0, 2, 3], "mha": [1, 0, 2, 3]}} if name == "separate" else {}
        for dtype in ("uint8", "uint16", "float32"):
            options = {"photometric": "rgb", "planarconfig": name, "compression": "lzw", "predictor": True}
            save(f"{name}-{dtype}", c.random(shape, dtype), metadata=None, case=case, **options)
            save(f"{name}-{dtype}-one", c.random(shape[1:], dtype), **options)
    save("shaped", c.random((2, 1, 6, 5, 1)))
    save("lzma", c.random((2, 6, 7)), compression="lzma")
    save("truncated", c.random((5, 6, 7)), truncate=True)
    save("volumetric", c.random((5, 18, 17)), volumetric=True, tile=(2, 16, 16))
    save("bilevel", c.random((9, 13)) > 0)
    save("twelve", c.random((5, 7), "uint16") >> 4, bitspersample=12)
    save("palette", c.random((5, 7), "uint8"), photometric="palette", colormap=c.random((3, 256), "uint16"))
    save("jpeg", smooth(20, 30), tolerance=JPEG_ERROR, photometric="rgb", compression="jpeg", subsampling=(1, 1), tile=(16, 16))
    sizes = np.diag([0.5e-3, 0.25e-3, 3e-3, 1])
    metadata = {"axes": "TZCYX", "spacing": 3, "unit": "um"}
    case = {"axes": "TZCYX", "interval": 1500, "orders": {"nii": [2, 0, 1, 3, 4], "mha": [2, 0, 1, 3, 4]}}
    metadata |= {"finterval": 1.5}
    save("imagej", c.random((2, 3, 2, 6, 5), "uint16"), sizes, case=case, imagej=True, resolution=(2, 4), metadata=metadata)
    metadata = {"axes": "ZYX", "spacing": 3, "unit": r"\u00C5", "yunit": "nm", "zunit": "micron"}
    save("imagej-units", c.random((3, 6, 5)), np.diag([0.5e-7, 0.25e-6, 3e-3, 1]), imagej=True, resolution=(2, 4), metadata=metadata)
    save("imagej-one", c.random((6, 5)), sizes, imagej=True, resolution=(2, 4), metadata={"spacing": 3, "unit": "um"})
    tifffile.imwrite("imagej-half.tif", c.random((4, 6, 5)), description="ImageJ=1.54\nimages=2\nslices=2\n", metadata=None, photometric="minisblack")
    c.error("imagej-half.tif", "only 2 of its 4 pages")
    save("imagej-huge", c.random((3, 6, 5), "float32"), imagej=True, truncate=True, byteorder=">", metadata={"axes": "ZYX"})
    metadata = {"axes": "CZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 3}
    save("ome", c.random((2, 3, 6, 5), "uint16"), sizes, case={"axes": "ZCYX", "orders": {"tif": [1, 0, 2, 3]}}, ome=True, metadata=metadata)
    metadata |= {"axes": "ZYX", "PhysicalSizeXUnit": "Å", "PhysicalSizeYUnit": "pm", "PhysicalSizeZUnit": "nm"}
    save("ome-units", c.random((3, 6, 5), "float64"), np.diag([0.5e-7, 0.25e-9, 3e-6, 1]), case={"axes": "ZYX"}, ome=True, metadata=metadata)
    for name, ome in (("two-series.tif", False), ("two-images.tif", True)):
        with tifffile.TiffWriter(name, ome=ome) as file:
            for planes in (2, 5):
                file.write(c.random((planes, 6, 5)), photometric="minisblack")
        c.error(name, "1 (2x6x5), 2 (5x6x5)")
        record(name, series="2")
    save("centimetres", c.random((6, 5)), np.diag([0.5, 0.25, 1, 1]), resolution=(20, 40), resolutionunit="centimeter")
    with tifffile.TiffWriter("mixed.tif") as file:
        for shape in ((6, 5), (6, 5), (2, 4)):
            file.write(c.random(shape), metadata=None)
    record("mixed.tif", warning="smaller pictures")
    for codec in ("group4", "group3", "tiff_lzw"):
        Image.fromarray(c.random((9, 13)) > 0).save(f"{codec}.tif", compression=codec)
        record(f"{codec}.tif")
    Image.fromarray(smooth(20, 30)).save("tables.tif", compression="jpeg")
    record("tables.tif", tolerance=JPEG_ERROR)


def spread(c):
    """OME-TIFF with a file for each plane, described in each file or in a companion."""
    values = c.random((3, 6, 5), "uint16")
    head = '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{}">{}</OME>'
    runs = "".join(f'<TiffData FirstZ="{z}" IFD="0" PlaneCount="1"><UUID FileName="{2 - z}.ome.tif">urn:uuid:{z}</UUID></TiffData>' for z in range(3))
    sizes = 'SizeX="5" SizeY="6" SizeZ="3" SizeC="1" SizeT="1" PhysicalSizeX="2" PhysicalSizeY="2" PhysicalSizeZ="5"'
    image = f'<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" {sizes}>{runs}</Pixels></Image>'
    for name, text in {"spread": image, "linked": '<BinaryOnly MetadataFile="a.companion.ome" UUID="urn:uuid:9"/>', "lost": image}.items():
        Path(name).mkdir()
        for z in range(2 if name == "lost" else 3):
            tifffile.imwrite(f"{name}/{2 - z}.ome.tif", values[z], description=head.format(z, text), metadata=None)
    Path("linked/a.companion.ome").write_text(head.format(9, image))
    np.testing.assert_array_equal(tifffile.imread("spread/1.ome.tif"), values)
    for path in ("spread", "spread/1.ome.tif", "linked/0.ome.tif"):
        c.array(path, values, np.diag([2e-3, 2e-3, 5e-3, 1]))
    c.error("lost/1.ome.tif", '"0.ome.tif" is missing')


def pictures(c):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112], exif.endian = orientation, "<>"[orientation % 2]
        for path in (f"turned{orientation}.jpg", f"turned{orientation}.png", f"turned{orientation}.tif"):
            Image.fromarray(smooth(9, 14)).save(path, exif=exif, **{"subsampling": 0} if "jpg" in path else {})
            with open(path, "rb") as file:
                c.array(path, ImageOps.exif_transpose(Image.open(file)), tolerance=JPEG_ERROR * ("jpg" in path))
    for dtype in ("uint8", "uint16"):
        for channels in ((), (2,), (3,), (4,)):
            values, path = c.random((5, 7, *channels), dtype), f"{dtype}-{sum(channels)}.png"
            Path(path).write_bytes(imagecodecs.png_encode(values))
            c.array(path, values)
    rgb = smooth(20, 30)
    palette = Image.fromarray(rgb).quantize(12)
    palette.save("palette.png")
    c.array("palette.png", palette.convert("RGB"))
    for name, values in {"colour": rgb, "grey": rgb[..., 2]}.items():
        Image.fromarray(values).save(f"{name}.bmp")
        c.array(f"{name}.bmp", values)
        Image.fromarray(values).save(f"{name}.jpg", subsampling=0, progressive=name == "grey")
        c.array(f"{name}.jpg", Image.open(f"{name}.jpg"), tolerance=JPEG_ERROR)
    for subsampling in ("4:2:2", "4:2:0"):
        path = f"edges{subsampling.replace(':', '')}.jpg"
        Image.fromarray(c.random((4, 5, 3), "uint8").repeat(7, 0).repeat(7, 1)[1:]).save(path, subsampling=subsampling)
        c.array(path, Image.open(path), tolerance=JPEG_ERROR)


def folders(c):
    values = c.random((12, 4, 5), "uint16")
    for name in ("slices", "uneven"):
        Path(name).mkdir()
        for k, plane in enumerate(values):
            tifffile.imwrite(f"{name}/{'Ss'[k % 2]}can 3_{k + 1}.tif", plane[: 3 if name == "uneven" and k == 7 else 4])
    Path("slices/notes.txt").write_text("12 slices")
    Path("slices/._scan 3_1.tif").write_bytes(b"\0\5\26\7")
    Image.fromarray(smooth(3, 3)).save("slices/preview.png")
    c.array("slices", values, warning="skipped preview.png")
    c.error("uneven", "scan 3_8.tif is uint16 [3 5]")


def make(c):
    for part in (tiffs, spread, pictures, folders):
        part(c)
