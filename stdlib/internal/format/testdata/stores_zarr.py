"""Zarr stores and OME-Zarr images, as zarr-python writes them."""

import shutil

import numcodecs
import numpy as np
import zarr
from zarr import codecs

TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16", "?"]
BLOSC = [(name, shuffle) for name in ("blosclz", "lz4", "lz4hc", "zlib", "zstd") for shuffle in (0, 1, 2)]
OLD = [
    None,
    *(numcodecs.Blosc(name, 5, shuffle) for name, shuffle in BLOSC),
    numcodecs.Blosc("lz4", 5, 1, blocksize=1000),
    *(codec() for codec in (numcodecs.Zlib, numcodecs.GZip, numcodecs.Zstd, numcodecs.LZ4, numcodecs.BZ2, numcodecs.LZMA)),
]
NEW = [
    None,
    *(codecs.BloscCodec(cname=name, shuffle=("noshuffle", "shuffle", "bitshuffle")[shuffle]) for name, shuffle in BLOSC),
    codecs.GzipCodec(),
    codecs.ZstdCodec(),
    [codecs.ZstdCodec(checksum=True), codecs.Crc32cCodec()],
    [codecs.Crc32cCodec(), codecs.GzipCodec()],
    codecs.numcodecs.Zlib(),
    codecs.numcodecs.LZ4(),
]


def old_options(c, i, shape, dtype):
    dtype = np.dtype(dtype).newbyteorder(c.pick("<<>"))
    filters = [None, None, [numcodecs.Shuffle(dtype.itemsize)]] + [[numcodecs.Delta(dtype)]] * (dtype.kind in "iu" and dtype.isnative)
    keys = {"name": "v2", "separator": c.pick("./")}
    return {"dtype": dtype, "chunks": c.part_of(shape), "compressors": OLD[i % len(OLD)], "order": c.pick("CF"), "filters": c.pick(filters), "chunk_key_encoding": keys}


def new_options(c, i, shape, dtype):
    chunks, plain = c.part_of(shape), codecs.BytesCodec(endian=c.pick(["little", "big"]))
    turn = c.pick([[], [codecs.TransposeCodec(order=c.rng.permutation(len(shape)).tolist())]])
    keys = {"name": c.pick(["default", "v2"]), "separator": c.pick("./")}
    options = {"dtype": dtype, "chunks": chunks, "compressors": NEW[i % len(NEW)], "filters": turn, "serializer": plain, "chunk_key_encoding": keys}
    if shape and c.rng.random() < 0.5:
        options["shards"] = {"shape": tuple(n * int(c.rng.integers(1, 4)) for n in chunks), "index_location": c.pick(["start", "end"])}
    return options


def arrays(c, version, rounds):
    path = f"v{version}.zarr"
    group = zarr.open_group(path, mode="w", zarr_format=version)
    group.attrs.update({"fs": 4e7, "probe": {"name": "L7", "angles": [[-1, 0], [1, 2]]}, "gap": float("nan")})
    for i in range(2 * len(OLD) * rounds):
        shape, dtype = c.shape(least=0)[:3], c.pick(TYPES)
        fill = c.pick([0, 1, *{"f": [np.nan, -np.inf], "c": [1 - 2j], "u": [np.iinfo("u" + dtype[1:] if dtype[0] == "u" else "u1").max]}.get(dtype[0], [])])
        array = group.create_array(f"g{i % 2}/a{i}", shape=shape, fill_value=fill, **(old_options, new_options)[version - 2](c, i, shape, dtype))
        part = c.pick([..., tuple(slice(n // 2, None) for n in shape)])
        array[part] = c.random(shape, dtype)[part]
        c.array(path, array.path, array[...])
    c.array(f"{path}/{array.path}", "", array[...])
    c.array(shutil.make_archive(path, "zip", path).rsplit("/", 1)[-1], array.path, array[...])
    c.array(path, "@fs", 4e7)
    c.array(path, "@probe.angles", [[-1, 0], [1, 2]])
    c.text(path, "@probe.name", ["L7"])


def images(c, version):
    path, values = f"image{version}.ome.zarr", c.random((2, 3, 4, 10, 12), "u2")
    axes = [{"name": "t", "type": "time", "unit": "minute"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": unit} for name, unit in zip("zyx", ("micrometer", "nanometer", "nanometer"), strict=True)]
    levels = [
        {"path": f"s{k}", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 2, 300 << k, 100 << k]}, {"type": "translation", "translation": [0, 0, 5, 150 * k, 50 * k]}]}
        for k in range(2)
    ]
    described = {"multiscales": [{"axes": axes, "datasets": levels, "coordinateTransformations": [{"type": "scale", "scale": [2, 1, 3, 1, 1]}]}]}
    root = zarr.open_group(path, mode="w", zarr_format=version)
    for group in (root, root.create_group("labels/cells")):
        group.attrs.update(described if version == 2 else {"ome": described | {"version": "0.5"}})
        group.create_array("s0", data=values, chunks=(1, 2, 3, 8, 8))
        group.create_array("s1", data=values[..., ::2, ::2])
    full = {"spacing": [120, 1, 6e-3, 3e-4, 1e-4], "origin": [0, 0, 0.015], "unit": "nm"}
    half = {"spacing": [120, 1, 6e-3, 6e-4, 2e-4], "origin": [5e-5, 15e-5, 0.015], "unit": "nm"}
    c.array(path + "/", "", values, **full)
    c.array(path, "labels/cells", values, **full)
    c.array(f"{path}/{('.zattrs', 'zarr.json')[version - 2]}", "", values, **full)
    c.array(path, "[1,2]", values[1, 2], **full | {"spacing": full["spacing"][2:]})
    c.array(path, "s1", values[..., ::2, ::2], **half)
    c.array(f"{path}/s1", "", values[..., ::2, ::2], **half)


def nested(c):
    values = c.random((13, 18), "i2")
    inner = codecs.ShardingCodec(chunk_shape=(2, 2), codecs=[codecs.BytesCodec(), codecs.ZstdCodec()], index_codecs=[codecs.BytesCodec()])
    zarr.create_array("nested.zarr", data=values, chunks=(8, 12), serializer=codecs.ShardingCodec(chunk_shape=(4, 6), codecs=[inner]), compressors=None)
    c.array("nested.zarr", "", values)
    zarr.create_array("scaled.zarr", data=values, zarr_format=2, filters=[numcodecs.FixedScaleOffset(1, 2, "i2")])
    c.error("scaled.zarr", "", "fixedscaleoffset")


def make(c, rounds):
    for version in (2, 3):
        arrays(c, version, rounds)
        images(c, version)
    nested(c)
