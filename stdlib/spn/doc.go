// Package spn finds where light goes in tissue: by the simplified spherical harmonics (SPN) equations of orders 1, 3, 5
// and 7 on a mesh of tetrahedra, and by Monte Carlo on the same mesh. [Solve] chooses between them.
// [FindSources] and [FindAbsorption] go the other way, from readings on the skin to what is inside.
//
// Lengths are in mm and coefficients in 1/mm. A source has the power 1, so fluence and exitance are in 1/mm².
// Indices count from 0.
//
// The method is that of Ren, Chen, Cao, Zhu and Liang, Chin. Opt. Lett. 14, 071701 (2016), with the coefficients of
// Klose and Larsen, J. Comput. Phys. 220, 441 (2006). Departures from the former:
//   - The boundary matrix is replaced by its symmetric part, so that conjugate gradients are sure to converge.
//     That moves the exitance by at most 0.15%.
//   - The mass term off the diagonal has the coupling coefficient, not the gradient's as in its equation (5).
//   - Exitance comes from the boundary condition, without the gradient of its equation (7). Energy then balances exactly.
//   - The solver keeps the matrix as Kronecker factors, not as compressed rows, and preconditions with block Jacobi.
package spn
