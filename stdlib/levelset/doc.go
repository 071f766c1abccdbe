// Package levelset divides a volume into classes of similar intensity with smooth borders, by the multi-phase level set
// of "Multi-domain, Higher Order Level Set Scheme for 3D Image Segmentation on the GPU".
//
// With m fields, a voxel's class is the pattern of their signs. Each iteration takes the mean intensity of every class,
// moves every field by its curvature and by the misfit of the classes on its two sides, and rebuilds the fields as
// distances to their zero sets. The CPU and CUDA give the same labels.
//
// Departures from the paper:
//   - Its equation (3) swaps the weights H and 1 - H against equations (4) and (5), and would leave two classes.
//     The weights here follow (4) and (5).
//   - Fields that start equal stay equal, so more than two classes start from seeds, or share the ellipsoid by intensity.
//   - Curvature moves a field by κ|∇φ|, not κδ(φ), and values near a border are rebuilt only once they are far from
//     distances. Otherwise a ball would shrink at the wrong speed, and lose its shape on an uneven grid.
//   - The volume is mirrored at its faces. Padding with zeros would be a false interface.
//   - A class that empties keeps its last mean.
//   - Its settings, the preset [Paper], do little more than cluster intensities. The default is [Tuned].
package levelset
