"""HDF5 files, as h5py writes them."""

from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import scipy.sparse

TYPES = ["i1", "u1", "<i2", ">u2", "<u2", ">i4", "<u4", "<i8", ">u8", "<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "<c8", ">c8", "<c16", "?"]
FILTERS = [
    {},
    {"compression": "gzip"},
    {"compression": "gzip", "shuffle": True, "fletcher32": True},
    {"compression": "lzf"},
    {"compression": "lzf", "shuffle": True},
    {"fletcher32": True},
    *(hdf5plugin.Blosc(name, 5, shuffle) for name in ("blosclz", "lz4", "lz4hc", "zlib", "zstd", "snappy") for shuffle in (0, 1, 2)),
    *(hdf5plugin.Bitshuffle(cname=name) for name in ("none", "lz4", "zstd")),
    hdf5plugin.Zstd(),
    hdf5plugin.LZ4(),
    hdf5plugin.LZ4(nbytes=512),
    hdf5plugin.BZip2(),
]


def datasets(c, path, libver, count):
    """Random layouts, filters, limits and holes. The limits choose the index of a new file's chunks."""
    with h5py.File(path, "w", libver=libver, userblock_size=c.pick([0, 512, 8192]), track_order=c.pick([False, True])) as file:
        for i in range(count):
            shape, dtype = c.shape(), c.pick(TYPES)
            options = dict(FILTERS[i % len(FILTERS)])
            if i % 4 == 3:
                dtype = c.pick(["u1", "<i2", ">u2", "<i4", "<u8", "<f4", ">f4", "<f8"])
                szip = {"compression": "szip", "compression_opts": (c.pick(["ec", "nn"]), c.pick([8, 16, 10])), "chunks": (17, 23)}
                options = c.pick([{"scaleoffset": 2 if "f" in dtype else 0}, szip, {"scaleoffset": 3 if "f" in dtype else 0, "compression": "gzip"}])
                shape = (40, 50) if options is szip else shape
            options.setdefault("chunks", c.pick([shape, c.part_of(shape), c.part_of(shape)]))
            limits = c.pick([None, tuple(c.pick([n, n + 9, None]) for n in shape)])
            values = c.random(shape, dtype)
            if options.get("scaleoffset") == 0:
                values = values // 4  # HDF5 1.14 cannot read what it writes of the whole range
            data = file.create_dataset(f"g{i % 3}/d{i}", shape, dtype, maxshape=limits, fillvalue=c.pick([None, np.ones(1, dtype)[0]]), **options)
            part = c.pick([..., ..., tuple(slice(n // 2, None) for n in shape)])
            data[part] = values[part]
        for i, dtype in enumerate(TYPES):
            file[f"plain/{i}"] = c.random(c.shape(least=0), dtype)
            file["plain"].attrs[str(i)] = c.random((2, 3), dtype)
    with h5py.File(path) as file:
        file.visititems(lambda name, item: c.array(path, name, item[()]) if isinstance(item, h5py.Dataset) else None)
        for name, values in file["plain"].attrs.items():
            c.array(path, f"plain@{name}", values)


def low_level(file, name, values, prepare, datatype=None):
    plan = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    prepare(plan)
    datatype = datatype or h5py.h5t.py_create(values.dtype)
    h5py.h5d.create(file.id, name.encode(), datatype, h5py.h5s.create_simple(values.shape), plan).write(h5py.h5s.ALL, h5py.h5s.ALL, values)


def structures(c, path, libver):
    """Indexes and groups that are large enough to have every kind of block, and all that is not an array of numbers."""
    small = c.random((5, 7), "i2")
    record = np.zeros(4, [("id", "u1"), ("x", ">f8"), ("v", "i2", (2, 3)), ("name", "S5"), ("inner", [("a", "f4"), ("b", "i8")])])
    record["x"], record["v"], record["name"], record["inner"]["b"] = [1, 2, 3, 4], c.random((4, 2, 3), "i2"), b"probe", [5, 6, 7, 8]
    pairs = np.rec.fromarrays([small, small[::-1]], names="real,imag")
    matrix = scipy.sparse.random(6, 4, 0.4, "csr", random_state=1)
    with h5py.File(f"other-{path}", "w") as file:
        file["far/x"] = small
    with h5py.File(path, "w", libver=libver) as file:
        for name, limits in {"fixed": (70, 50), "one": (70, None), "two": (None, None)}.items():
            file.create_dataset(name, data=c.random((70, 50), "u1"), chunks=(1, 1), maxshape=limits, compression="lzf" if name == "two" else None)
        for name, limits in {"paged": None, "grown": (None,)}.items():
            data = file.create_dataset(name, (250000,), "u1", chunks=(1,), maxshape=limits, fillvalue=9)
            data[::9973] = 3
        low_level(file, "compact", small, lambda plan: plan.set_layout(h5py.h5d.COMPACT))
        low_level(file, "implicit", small, lambda plan: (plan.set_chunk((2, 3)), plan.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)))
        twelve = h5py.h5t.STD_I16BE.copy()
        twelve.set_precision(12)
        twelve.set_offset(2)
        low_level(file, "nbit", small, lambda plan: (plan.set_chunk((2, 3)), plan.set_filter(h5py.h5z.FILTER_NBIT)), twelve)
        file.create_dataset("unwritten", (3, 4), "f4", fillvalue=2.5)
        file.create_dataset("empty", (0, 4), "f4")
        file.create_dataset("enum", data=small % 3, dtype=h5py.enum_dtype({"a": 0, "b": 1, "c": 2}, "i2"))
        file.create_dataset("vectors", (2,), np.dtype(("f4", (3,))))[...] = [[1, 2, 3], [4, 5, 6]]
        file["type"] = np.dtype(">i4")
        file.create_dataset("typed", data=small, dtype=file["type"])
        file["table"], file["pairs"], file["a.b"], file["null"] = record, pairs, small + 1, h5py.Empty("f4")
        file["soft"], file["outside"] = h5py.SoftLink("/compact"), h5py.ExternalLink(f"other-{path}", "/far")
        file["dangling"], file["circle"] = h5py.SoftLink("/nothing"), h5py.SoftLink("/circle")
        many = file.create_group("many", track_order=True)
        many["up"] = file
        for i in range(700):
            many[f"{'long' * 40}{i}"] = file["compact"]
            file["typed"].attrs[f"a{i}"] = i
        file.attrs["title"], file.attrs["fixed"], file.attrs["huge"] = "µ scan", np.bytes_("abc"), np.arange(3000.0)
        many.attrs.update({str(i): np.arange(i * 1000.0) for i in range(12)})
        file["words"] = ["one", "", "three"]
        file.create_dataset("zfp", data=small.astype("f4"), **hdf5plugin.Zfp(reversible=True))
        file.create_group("csr").update({"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr})
        file["csr"].attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
    with h5py.File(path) as file:
        for name in ["fixed", "one", "two", "paged", "grown", "compact", "implicit", "nbit", "unwritten", "empty", "enum", "vectors", "typed", "a.b", "/soft", "outside/x"]:
            c.array(path, name, file[name][()])
        c.array(path, f"many/{'long' * 40}699", small)
    expected = {"table.x": record["x"], "table.v": record["v"], "table.inner.b": record["inner"]["b"], "pairs": small + 1j * small[::-1], "csr": matrix.toarray()}
    for name, values in (expected | {"typed@a699": 699, "@huge": np.arange(3000.0), "many@11": np.arange(11000.0), "outside.x": small, "compact[3]": small[3]}).items():
        c.array(path, name, values)
    for name, lines in {"@title": ["µ scan"], "/@fixed": ["abc"], "words": ["one", "", "three"], "table.name": ["probe"] * 4}.items():
        c.text(path, name, lines)
    for name, words in {"dangling": "which is missing", "circle": "circle", "zfp": "filter 32013", "words": "class", "many": "several arrays", "compact[5]": "outside"}.items():
        c.error(path, name, words)


def microscopes(c):
    values = c.random((4, 8, 16), "u2")
    with h5py.File("fiji.h5", "w") as file:
        file["t0/channel0"], file["scale"] = values, [1, 2]
        file["t0/channel0"].attrs["element_size_um"] = np.float32([2, 0.3, 0.1])
    c.array("fiji.h5", "", values, spacing=[2e-3, 3e-4, 1e-4], origin=[0, 0, 0], unit="um")

    def letters(item, **words):
        item.attrs.update({name: np.frombuffer(str(word).encode(), "S1") for name, word in words.items()})

    with h5py.File("imaris.ims", "w") as file:
        for level in range(2):
            channel = file.create_group(f"DataSet/ResolutionLevel {level}/TimePoint 0/Channel 0")
            channel.create_dataset("Data", data=values, chunks=(2, 8, 8), compression="gzip")
            letters(channel, ImageSizeX=10 >> level, ImageSizeY=6 >> level, ImageSizeZ=3)
        letters(file.create_group("DataSetInfo/Image"), ExtMin0=10, ExtMax0=15, ExtMin1=0, ExtMax1=1.5, ExtMin2=-6, ExtMax2=0, Unit="um")
    c.array("imaris.ims", "", values[:3, :6, :10], spacing=[2e-3, 25e-5, 5e-4], origin=[0.01025, 125e-6, -0.005], unit="um")
    with h5py.File("viewer.h5", "w") as file:
        file["t00000/s00/0/cells"], file["t00000/s00/1/cells"] = values.view("i2"), values[:, ::2, ::2].view("i2")
        file["s00/resolutions"] = [[1.0, 1, 1], [2, 2, 1]]
    Path("viewer.xml").write_text(
        "<SpimData><SequenceDescription><ViewSetups><ViewSetup><id>0</id><voxelSize><unit>µm</unit><size>0.5 0.25 3</size></voxelSize>"
        "</ViewSetup></ViewSetups></SequenceDescription></SpimData>"
    )
    c.array("viewer.h5", "", values, spacing=[3e-3, 25e-5, 5e-4], origin=[0, 0, 0], unit="um")
    c.array("viewer.h5", "t00000/s00/1", values[:, ::2, ::2], spacing=[3e-3, 5e-4, 1e-3], origin=[25e-5, 125e-6, 0], unit="um")


def make(c, rounds):
    hdf5plugin.register(force=True)  # in place of the plugins of netCDF, whose Blosc fails on noise
    for libver in ("earliest", "latest"):
        for i in range(rounds):
            datasets(c, f"{libver}{i}.h5", libver, 4 * len(FILTERS))
        structures(c, f"{libver}-structures.h5", libver)
    microscopes(c)
