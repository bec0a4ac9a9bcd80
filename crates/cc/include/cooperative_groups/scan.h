// Prefix sums over a tile or a coalesced group within one warp.
#pragma once
#ifdef __CUDA__

#include "reduce.h"

namespace cooperative_groups {

template <class Group, class T, class Combine = plus<T>>
WAVELIFT_DEVICE T inclusive_scan(const Group &group, T value, Combine combine = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    T before = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(before, value);
  }
  return value;
}

template <class Group, class T, class Combine = plus<T>>
WAVELIFT_DEVICE T exclusive_scan(const Group &group, T value, Combine combine = {}) {
  T before = group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T{} : before;
}

} // namespace cooperative_groups

#endif
