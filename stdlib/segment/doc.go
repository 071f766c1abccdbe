// Package segment finds organs and other objects in a scan or a picture from a few marked voxels.
//
// It has no settings, and knows nothing of anatomy or of Hounsfield units: contrast is measured against the scan's own
// noise, and lengths follow its spacing. For each label:
//
//  1. The scan is smoothed within its edges, by the diffusion of Perona and Malik.
//  2. A geodesic distance grows from the seeds. It is dear to cross an edge, or a tissue unlike any seed's. A voxel that is
//     nearer to another label's seeds, or the background's, is lost. Seeds of very different tissues grow apart.
//  3. Of all distances, the one is taken that encloses the best region: even within, like the seeds, and bordered by edges. So a label
//     needs no seed of the background. If some seeds give a region that comes near all the rest, those only mend its border,
//     or add a layer that stands out from both its sides, such as a lesion's rim.
//  4. The border moves to half way between the local means on its two sides, and is smoothed.
//
// In a large scan this is tried in a small window round the seeds, and then in wider and coarser ones until the object fits.
// The border is always placed on the scan's own voxels.
//
// The work is done on the scan's device. Devices round differently, so their labels may differ; a rerun on one gives the same.
package segment
