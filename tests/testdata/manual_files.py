"""Write small stand-ins for the files that the manual's code reads."""

from pathlib import Path

import h5py
import meshio
import numpy as np
import pydicom
import scipy.io
import SimpleITK as sitk

scipy.io.savemat("scan.mat", {"RF": np.zeros((8, 4, 2)), "fs": 40e6, "param": {"fs": 40e6, "probe": "L7-4"}})
with h5py.File("scan.h5", "w") as file:
    file["us/rf"] = np.zeros((8, 4, 2))
    file["us/rf"].attrs["angles"] = [-5.0, 5.0]
np.zeros((30, 512, 512), np.uint16).tofile("scan.raw")
Path("tissues.csv").write_text("label,mua,mus,g,n\n1,0.02,10,0.9,1.37\n")

corners = [[10.0, 38, 7], [20, 38, 7], [10, 48, 7], [10, 38, 17]]
tags = {"gmsh:physical": [[1]], "gmsh:geometrical": [[1]]}
body = meshio.Mesh(corners, [("tetra", [[0, 1, 2, 3]])], cell_data=tags)
body.write("mouse.msh", "gmsh22")
spot = [f"{10 + x},{38 + y},7,{(4 + (x - 2) ** 2 + (y - 2) ** 2) ** -1.5}" for x in range(5) for y in range(5)]
Path("readings.csv").write_text("\n".join(["x,y,z,value", *spot]))

for folder in "study", "normal001":
    Path(folder).mkdir()
    for z in range(3):
        image = sitk.GetImageFromArray(np.full((4, 6), z, np.int16))
        for tag, value in {
            "0008|0060": "CT",
            "0020|000e": "1.2.3",
            "0020|0011": "3",
            "0020|0032": f"0\\0\\{z}",
            "0020|0037": "1\\0\\0\\0\\1\\0",
        }.items():
            image.SetMetaData(tag, value)
        writer = sitk.ImageFileWriter()
        writer.KeepOriginalImageUIDOn()
        writer.SetFileName(f"{folder}/{z}.dcm")
        writer.Execute(image)
    image = sitk.ReadImage([f"{folder}/{z}.dcm" for z in range(3)])
sitk.WriteImage(image, "ct.nii")


def item(**fields: object) -> pydicom.Dataset:
    d = pydicom.Dataset()
    for name, value in fields.items():
        setattr(d, name, value)
    return d


outline = item(ContourGeometricType="CLOSED_PLANAR", ContourData=[0.5, 0.5, 1, 3.5, 0.5, 1, 3.5, 2.5, 1])
item(
    SOPClassUID=pydicom.uid.RTStructureSetStorage, SOPInstanceUID="1.2.8", Modality="RTSTRUCT",
    ReferencedFrameOfReferenceSequence=[item(RTReferencedStudySequence=[item(RTReferencedSeriesSequence=[item(SeriesInstanceUID="1.2.3")])])],
    StructureSetROISequence=[item(ROINumber=1, ROIName="Liver")], ROIContourSequence=[item(ReferencedROINumber=1, ContourSequence=[outline])],
).save_as("RS.dcm", implicit_vr=True, enforce_file_format=True)
