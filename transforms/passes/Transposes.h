// A short vector loop that walks down a column, inside a loop that walks along the rows, would touch one element for
// each lane. This gives it a square tile instead, which is read or written by rows and turned by shuffles.
//
//   for j in [0, n):                    =>   for j_tile in [0, n) by 8:
//     simd for i in [0, 8):                    rows[0..8) = in[0..8)[j_tile..j_tile + 8); in_tile = transpose(rows)
//       out[j][i] = in[i][j]                   for j in the tile: simd for i in [0, 8): out[j][i] = in_tile[j -
//       j_tile][i]
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code transposeTiles(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
