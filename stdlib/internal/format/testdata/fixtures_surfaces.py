"""STL, PLY and OBJ, as meshio reads them, and as other programs write them."""

import struct
from pathlib import Path

import meshio
import numpy as np
import scipy.spatial


def make(c):
    def case(path, nodes, triangles, labels=None, **more):
        c.all.append({"path": path, "nodes": np.asarray(nodes).tolist(), "triangles": np.asarray(triangles).tolist(), "labels": labels} | more)

    nodes = c.rng.normal(size=(12, 3))
    triangles, heat = scipy.spatial.ConvexHull(nodes).simplices, c.rng.normal(size=12)
    for name, options in {"binary.stl": {"binary": True}, "text.stl": {"binary": False}, "binary.ply": {}, "text.ply": {"binary": False}, "plain.obj": {}}.items():
        fields = {"heat": heat} if name.endswith("ply") else {}
        meshio.write(name, meshio.Mesh(nodes, [("triangle", triangles)], fields), **options)
        read = meshio.read(name)
        case(name, read.points, read.cells[0].data, fields={key: values.tolist() for key, values in fields.items()})
    data = Path("binary.stl").read_bytes()
    Path("solid.stl").write_bytes(b"solid made by a CAD program\n".ljust(80) + data[80:])
    read = meshio.read("binary.stl")
    case("solid.stl", read.points, read.cells[0].data)
    Path("lying.stl").write_bytes(data[:80] + b"\xff\xff\xff\x00" + data[84:])
    c.all.append({"path": "lying.stl", "triangles": [], "error": "cut off"})
    Path("short.stl").write_bytes(data[:80] + b"\x01\x00\x00\x00" + data[84:])
    c.all.append({"path": "short.stl", "triangles": [], "error": "more than the 1 triangles"})

    square, halves = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2], [0, 2, 3]]
    facets = ["FACET NORMAL 0 0 1\r\n OUTER LOOP\r\n" + "".join(f"  VERTEX {x} {y} {z}\r\n" for x, y, z in np.take(square, t, 0)) for t in halves]
    Path("solids.STL").write_text("".join(f"SOLID a vertex\r\n{facet} ENDLOOP\r\nENDFACET\r\nENDSOLID a vertex\r\n" for facet in facets))
    case("solids.STL", square, halves, [1, 2])
    Path("groups.obj").write_text(
        "# made by hand\nmtllib a.mtl\nv 0 0 0 0.5 0.5 0.5\nv 1 0 0\nv 1 1 \\\n 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\n"
        "o skin\ns off\nf 1/1/1 2/1/1 3/1/1 4/1/1\nl 1 2\ng liver\nusemtl red\nf -4//1 -3//1 -1//1\n"
    )
    case("groups.obj", square, [*halves, [0, 1, 3]], [1, 1, 2])
    header = (
        "ply\r\nformat binary_big_endian 1.0\r\ncomment made by hand\r\nelement vertex 4\r\n"
        + "".join(f"property float {name}\r\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
        + "property short height\r\nelement face 1\r\nproperty uchar label\r\nproperty list uchar uint vertex_index\r\n"
        "property list uchar float texcoord\r\nelement edge 1\r\nproperty int vertex1\r\nend_header\r\n"
    )
    records = b"".join(struct.pack(">6fh", *p, 0, 0, 1, -k) for k, p in enumerate(square)) + struct.pack(">BB4IB2fi", 7, 4, 0, 1, 2, 3, 2, 0, 0, 1)
    Path("big.ply").write_bytes(header.encode() + records)
    case("big.ply", square, halves, [7, 7], fields={"normal": [0, 0, 1] * 4, "height": [0, -1, -2, -3]})
    Path("strips.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty int x\nproperty int y\nproperty int z\nelement tristrips 1\n"
        "property list int int vertex_indices\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n5 1 2 0 3 -1\n"
    )
    case("strips.ply", square, [[1, 2, 0], [0, 2, 3]])
