// How the frame filter's kernels hold pictures.
//
// A bitmap holds a bit for each pixel. Pixel x of a row is its bit x + 32, so a row starts with a word of zeros,
// and it ends with two more.
#pragma once
#include "types.cuh"

// So many pictures, one after another. Rows of grey are pitch bytes apart, and repeat their last pixel up to that.
//cuda:export
struct FrameShape {
  int32 count;
  int32 height;
  int32 width;
  int32 pitch;
  int32 words; // in a row of bits
};

#ifndef __CUDACC__
inline uint32 __funnelshift_l(uint32 low, uint32 high, uint32 by) { return (uint64(high) << 32 | low) << by >> 32; }
#endif
