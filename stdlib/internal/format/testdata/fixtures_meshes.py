"""Gmsh, VTK, TetGen, MMC and iso2mesh."""

import base64
import struct
from pathlib import Path

import imagecodecs
import meshio
import numpy as np
import scipy.io
import scipy.spatial


def gmsh41(path, nodes, tets, labels, order):
    """Writes version 4.1 as Gmsh does, with entities, parametric nodes and gaps in the tags. With no byte order it is text."""

    def put(codes, *values):
        return struct.pack(order + codes, *values) if order else " ".join(map(str, values)).encode() + b"\n"

    def section(name, body):
        return f"${name}\n".encode() + body + f"\n$End{name}\n".encode()

    groups, tags = np.unique(labels), 3 * np.arange(len(nodes))[::-1] + 7
    entities = put("4Q", 1, 0, 0, len(groups)) + put("i3dQ", 1, 0, 0, 0, 0)
    elements = put("4Q", len(groups) + 1, len(tets) + 1, 1, len(tets) + 1) + put("3iQ", 0, 1, 15, 1) + put("2Q", len(tets) + 1, tags[0])
    for k, label in enumerate(groups):
        entities += put("i6dQ2iQ2i", k + 1, 0, 0, 0, 1, 1, 1, 2, 20, label, 2, 1, -2)
        elements += put("3iQ", 3, k + 1, 4, np.sum(labels == label))
        elements += b"".join(put("5Q", i + 1, *tags[tets[i]]) for i in np.flatnonzero(labels == label))
    points = put("4Q", 2, len(nodes), 7, tags[0])
    for dimension, part in ((2, slice(3)), (3, slice(3, None))):
        extra = [0.5, 0.5] if dimension == 2 else []
        points += put("3iQ", dimension, 1, len(extra) // 2, len(tags[part])) + b"".join(put("Q", tag) for tag in tags[part])
        points += b"".join(put(f"{3 + len(extra)}d", *p, *extra) for p in nodes[part])
    head = b"4.1 1 8\n" + put("i", 1) if order else b"4.1 0 8"
    parts = {"MeshFormat": head, "PhysicalNames": b'1\n3 2 "a $name"', "Entities": entities, "Nodes": points, "Elements": elements}
    Path(path).write_bytes(b"".join(section(*part) for part in parts.items()))


def make(c):
    nodes = c.rng.normal(size=(9, 3))
    tets = scipy.spatial.Delaunay(nodes).simplices.astype(int)  # of both orientations
    labels = np.sort(c.rng.integers(2, 6, len(tets)))
    fields = {"heat": c.rng.normal(size=9), "flow": c.rng.normal(size=(9, 3))}
    expected = {"fields": {name: values.ravel().tolist() for name, values in fields.items()}}
    cells = [("triangle", tets[:3, :3]), ("tetra", tets)]

    def mesh(name):
        return meshio.Mesh(nodes, cells, dict(fields), {name: [np.ones(3, int), labels], "gmsh:geometrical": [np.ones(3, int), labels * 0 + 1]})

    for binary in (False, True):
        kind = "binary" if binary else "text"
        gmsh = mesh("gmsh:physical")
        gmsh.point_data = fields if binary else {}
        meshio.gmsh.write(f"two-{kind}.msh", gmsh, "2.2", binary)
        c.mesh(f"two-{kind}.msh", nodes, tets, labels, **(expected if binary else {}))
        meshio.gmsh.write(f"meshio-{kind}.msh", meshio.Mesh(nodes, cells[1:]), "4.1", binary)
        c.mesh(f"meshio-{kind}.msh", nodes, tets, None)
        for version in ("vtk42", "vtk"):
            meshio.write(f"{version}-{kind}.vtk", mesh("mat_id"), version, binary=binary)
            c.mesh(f"{version}-{kind}.vtk", nodes, tets, labels, **expected)
    points = "".join(f"{i + 1} {x:.17g} {y:.17g} {z:.17g} {i % 4} 1{' 0.5' * (i % 4 % 3)}\n" for i, (x, y, z) in enumerate(nodes))
    rows = "".join(f"{2 * i + k} 4 2 {(20, labels[i])[k]} 1 {' '.join(map(str, tet + 1))}\n" for i, tet in enumerate(tets) for k in (0, 1))
    head = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$ParametricNodes\n9\n"
    Path("two-groups.msh").write_text(f"{head}{points}$EndParametricNodes\n$Elements\n{2 * len(tets)}\n{rows}$EndElements\n")
    c.mesh("two-groups.msh", nodes, tets, labels)
    for name, order in {"text": "", "little": "<", "big": ">"}.items():
        gmsh41(f"four-{name}.msh", nodes, tets, labels, order)
        c.mesh(f"four-{name}.msh", nodes, tets, labels)
    for name, options in {
        "text": {"binary": False},
        "base64": {"compression": None},
        "zlib": {"header_type": "UInt64"},
        "lzma": {"compression": "lzma"},
    }.items():
        meshio.vtu.write(f"{name}.vtu", mesh("Tissue"), **options)
        c.mesh(f"{name}.vtu", nodes, tets, labels, **expected)
    appended(c, nodes, tets, labels)
    meshio.write("mixed.vtu", meshio.Mesh(nodes, [("tetra", tets), ("wedge", [range(6)])]))
    c.error("mixed.vtu", "1 cells of the kind wedge", tets=[])

    meshio.tetgen.write("tetgen.1.node", meshio.Mesh(nodes, cells[1:], cell_data={"tetgen:ref": [labels]}))
    for path in ("tetgen.1.node", "tetgen.1.ele"):
        c.mesh(path, nodes, tets, labels)
    for rows, first in ((1, 1), (0, 0), (1, 0)):
        name = f"{rows}{first}.dat"
        for path, table, number in ((f"node_{name}", nodes, "%.17g"), (f"elem_{name}", np.c_[tets + first, labels], "%d")):
            np.savetxt(path, np.c_[rows + np.arange(len(table)), table], number, "\t", header=f"1\t{len(table)}", comments="")
            c.mesh(path, nodes, tets, labels)
    Path("NODE_case.DAT").write_bytes(Path("node_11.dat").read_bytes())
    Path("elem_case.dat").write_bytes(Path("elem_11.dat").read_bytes().replace(b"\n", b"\r\n"))
    c.mesh("elem_case.dat", nodes, tets, labels)
    scipy.io.savemat("iso2mesh.mat", {"node": np.c_[nodes, np.ones(9)], "elem": np.c_[tets + 1.0, labels]})
    scipy.io.savemat("mmclab.mat", {"cfg": {"node": nodes, "elem": tets, "elemprop": labels, "prop": np.ones((6, 4))}})
    np.savez("mesh.npz", nodes=nodes, elements=tets, labels=labels)
    for path in ("iso2mesh.mat", "mmclab.mat", "mesh.npz"):
        c.mesh(path, nodes, tets, labels)
    scipy.io.savemat("outside.mat", {"node": nodes, "elem": [[1, 2, 3, 4], [1, 2, 3, 10]]})
    c.error("outside.mat", "row 2 has the node 10", tets=[])


def appended(c, nodes, tets, labels):
    """Writes VTU as ParaView does, with its arrays after the XML."""

    arrays = {
        "Points": [("Float64", "Points", nodes)],
        "Cells": [("Int32", "connectivity", tets), ("Int64", "offsets", 4 * np.arange(1, len(tets) + 1)), ("UInt8", "types", labels * 0 + 10)],
        "CellData": [("UInt16", "zone", labels)],
    }
    for encoding, order, lz4 in (("raw", ">", False), ("base64", "<", False), ("raw", "<", True), ("base64", ">", True)):
        body, data = "", b""
        for group, members in arrays.items():
            body += f"<{group}>"
            for kind, name, values in members:
                body += f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{3 if name == "Points" else 1}" '
                body += f'format="appended" offset="{len(data)}"/>'
                plain = values.astype(np.dtype(kind.lower()).newbyteorder(order)).tobytes()
                blocks = [imagecodecs.lz4_encode(plain[i : i + 64]) for i in range(0, len(plain), 64)] if lz4 else [plain]
                header = [len(blocks), 64, len(plain) % 64, *map(len, blocks)] if lz4 else [len(plain)]
                for part in (struct.pack(f"{order}{len(header)}I", *header), b"".join(blocks)):
                    data += part if encoding == "raw" else base64.b64encode(part)
            body += f"</{group}>"
        path, compressor = f"appended-{encoding}-{lz4}.vtu", ' compressor="vtkLZ4DataCompressor"' * lz4
        head = f'<VTKFile type="UnstructuredGrid" byte_order="{"Big" if order == ">" else "Little"}Endian"{compressor}><UnstructuredGrid>'
        head += f'<Piece NumberOfPoints="{len(nodes)}" NumberOfCells="{len(tets)}">{body}</Piece></UnstructuredGrid>'
        Path(path).write_bytes(f'{head}<AppendedData encoding="{encoding}">\n _'.encode() + data + b"\n</AppendedData></VTKFile>")
        c.mesh(path, nodes, tets, labels)
