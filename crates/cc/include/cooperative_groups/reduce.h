// Reductions over a tile or a coalesced group.
#pragma once
#ifdef __CUDA__

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define WAVELIFT_OPERATION(name, result)                          \
  template <class T> struct name {                                \
    __device__ T operator()(T a, T b) const { return result; }    \
  };
WAVELIFT_OPERATION(plus, a + b)
WAVELIFT_OPERATION(less, b < a ? b : a)
WAVELIFT_OPERATION(greater, a < b ? b : a)
WAVELIFT_OPERATION(bit_and, a & b)
WAVELIFT_OPERATION(bit_or, a | b)
WAVELIFT_OPERATION(bit_xor, a ^ b)
#undef WAVELIFT_OPERATION

template <class T, class Combine>
WAVELIFT_DEVICE auto reduce(const coalesced_group &group, T value, Combine combine) -> decltype(combine(value, value)) {
  return __wavelift::reduce_lanes<decltype(combine(value, value))>(group.lanes, value, combine);
}

template <unsigned Size, class T, class Combine>
WAVELIFT_DEVICE auto reduce(const details::WarpTile<Size> &tile, T value, Combine combine) -> decltype(combine(value, value)) {
  decltype(combine(value, value)) total = value;
#pragma unroll
  for (unsigned distance = Size / 2; distance > 0; distance /= 2) total = combine(total, tile.shfl_xor(total, distance));
  return total;
}

template <unsigned Size, class T, class Combine>
WAVELIFT_DEVICE auto reduce(const details::WideTile<Size> &tile, T value, Combine combine) -> decltype(combine(value, value)) {
  return tile.across_warps(reduce(details::WarpTile<32>(0, 1), value, combine), 0, 0, Size / 32, combine);
}

} // namespace cooperative_groups

#endif
