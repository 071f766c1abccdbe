// Package graphcut finds the exact minimum cut of a grid of pixels or voxels: the set A of "object" nodes that minimises
//
//	E(A) = Σ over p in A of max(-t[p], 0) + Σ over p not in A of max(t[p], 0) + Σ over p in A, q not in A of c[p,q].
//
// Costs are integers, or are rounded to integers once. Of the sets with the least energy, the smallest is returned; it
// is unique, so both devices give the same mask. Every result is certified apart from the solver: a feasible flow whose
// value equals E(A) proves that no set does better.
//
// CUDA uses lock-step push-relabel with global relabelling. The CPU uses the two search trees of Boykov and Kolmogorov
// (IEEE TPAMI 26(9), 2004) on the implicit grid, in blocks that are solved at once and then joined.
package graphcut
