"""RT structure sets, beside scikit-image's filled polygons."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk
from fixtures_dicom import dataset, decimals, image, save
from pydicom import uid
from skimage.draw import polygon2mask

SHAPE = (6, 20, 24)


def make(c):
    lps = c.oblique()
    lps[:3, 2] = 2.5 * np.cross(lps[:3, 0] / 0.7, lps[:3, 1] / 1.3)

    def scan(folder, places, series="1.2.3"):
        Path(folder).mkdir(parents=True)
        for k in places:
            d = image(np.zeros(SHAPE[1:], "int16"), SeriesInstanceUID=series, FrameOfReferenceUID="1.2.7", PixelSpacing=["1.3", "0.7"])
            d.ImagePositionPatient = decimals((lps @ [0, 0, k, 1])[:3])
            d.ImageOrientationPatient = decimals([*lps[:3, 0] / 0.7, *lps[:3, 1] / 1.3])
            save(f"{folder}/CT{k}.dcm", d)

    def star(row, column, radius):
        angles = np.sort(c.rng.uniform(0, 2 * np.pi, 12))
        return [row, column] + radius * c.rng.uniform(0.5, 1, (12, 1)) * np.stack([np.sin(angles), np.cos(angles)], 1)

    # The body passes the edge of the scan, and the lung has a hole and two parts.
    drawn = {
        "Lunge re. (ä)": {k: [star(9, 8, 6), star(9, 8, 2.5), star(9, 18, 3)] for k in (1, 2, 3)},
        "Empty": {},
        "BODY": {k: [star(9, 12, 22)] for k in range(6)},
    }
    masks = np.zeros((3, *SHAPE), "uint8")
    for mask, planes in zip(masks, drawn.values(), strict=True):
        for k, outlines in planes.items():
            for outline in outlines:
                mask[k] ^= polygon2mask(SHAPE[1:], outline)
    labels = np.where(masks[0], 1, 3 * masks[2])

    def write(path, places=range(6), series="1.2.3", tilt=0.0):
        d = dataset(SOPClassUID=uid.RTStructureSetStorage, SOPInstanceUID="1.2.8", Modality="RTSTRUCT", PatientName="SECRET")
        d.SpecificCharacterSet, d.StructureSetLabel, d.StructureSetROISequence, d.ROIContourSequence = "ISO_IR 100", "SECRET", [], []
        study = dataset(RTReferencedSeriesSequence=[dataset(SeriesInstanceUID=series)])
        d.ReferencedFrameOfReferenceSequence = [dataset(FrameOfReferenceUID="1.2.7", RTReferencedStudySequence=[study])]
        for number, (name, planes) in zip((7, 0, 4), drawn.items(), strict=True):
            contours = [dataset(ContourGeometricType="POINT", ContourData=decimals((lps @ [3, 3, 3, 1])[:3]))]
            for k, outlines in planes.items():
                for outline in outlines:
                    world = [(lps @ [x, y, places[k] + tilt * x, 1])[:3].round(6) for y, x in outline]
                    contours.append(dataset(ContourGeometricType="CLOSED_PLANAR", ContourData=np.ravel(world).tolist()))
            d.StructureSetROISequence.append(dataset(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID="1.2.7"))
            d.ROIContourSequence.insert(0, dataset(ReferencedROINumber=number, ContourSequence=contours))
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        d.save_as(path, implicit_vr=True, enforce_file_format=True)

    scan("rt/study/ct", range(6))
    scan("rt/study/another", range(3), "1.2.4")
    for path in ("rt/study/ct/RS.dcm", "rt/study/structures/1-1.dcm", "rt/study/RS.dcm"):
        write(path)
        c.array(path, labels, lps, warning="overlap")
    c.array("rt/study/ct", np.zeros(SHAPE, "int16"), lps)
    for name, mask in zip(drawn, masks, strict=True):
        c.array("rt/study/RS.dcm", mask, lps, variable=name)
    c.error("rt/study/RS.dcm", '"BODY"', variable="Liver")
    write("rt/study/ct/tilted.dcm", tilt=0.2)
    c.error("rt/study/ct/tilted.dcm", "not drawn in the planes")
    write("rt/study/ct/far.dcm", range(10, 16))
    c.error("rt/study/ct/far.dcm", "all lie outside")
    write("rt/study/ct/renamed.dcm", series="1.2.99")
    c.array("rt/study/ct/renamed.dcm", masks[2], lps, variable="BODY")

    write("rt/alone/in/RS.dcm")
    c.error("rt/alone/in/RS.dcm", "option Scan")
    c.array("rt/alone/in/RS.dcm", labels, lps, warning="overlap", scan="rt/study/ct")
    sitk.WriteImage(sitk.ReadImage([f"rt/study/ct/CT{k}.dcm" for k in range(6)]), "rt/ct.nii")
    c.array("rt/alone/in/RS.dcm", labels, lps, warning="overlap", scan="rt/ct.nii")

    uneven = (0, 1, 2, 5, 6, 7)  # planes 3 and 4 take the nearest slices
    scan("rt/uneven", uneven)
    write("rt/uneven/RS.dcm", uneven)
    c.array("rt/uneven/RS.dcm", masks[0][[0, 1, 2, 2, 3, 3, 4, 5]], lps, variable="Lunge re. (ä)")
