// Debian's Thrust and CUB, against the standard library.
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "check.h"

// Several tiles, the last of them partial.
constexpr int count = 30011;

template <class T> vector<T> on_host(const thrust::device_vector<T> &values) {
  vector<T> host(values.size());
  thrust::copy(values.begin(), values.end(), host.begin());
  return host;
}

CASE(radix_sort) {
  auto want = random_values<float>(count, -1e6, 1e6, 1);
  thrust::device_vector<float> values(want);
  thrust::sort(values.begin(), values.end());
  std::sort(want.begin(), want.end());
  expect_equal(on_host(values), want);
}

CASE(merge_sort) {
  auto by_last_digit = [] BOTH(int a, int b) { return a % 10 < b % 10; };
  auto want = random_values<int>(count, 0, 1e6, 2);
  thrust::device_vector<int> values(want);
  thrust::stable_sort(values.begin(), values.end(), by_last_digit);
  std::stable_sort(want.begin(), want.end(), by_last_digit);
  expect_equal(on_host(values), want);
}

CASE(scan_and_reduce) {
  auto want = random_values<i64>(count, -1e12, 1e12, 3);
  thrust::device_vector<i64> values(want);
  i64 total = thrust::reduce(values.begin(), values.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::partial_sum(want.begin(), want.end(), want.begin());
  expect_equal(on_host(values), want);
  expect_equal<i64>({total}, {want.back()}, "total");
}

CASE(unique) {
  auto want = random_values<int>(count, 0, 3, 4);
  thrust::device_vector<int> values(want);
  values.erase(thrust::unique(values.begin(), values.end()), values.end());
  want.erase(std::unique(want.begin(), want.end()), want.end());
  expect_equal(on_host(values), want);
}

__global__ void sort_and_sum(int *values) {
  using Sort = cub::BlockRadixSort<int, 96, 2>;
  using Scan = cub::BlockScan<int, 96>;
  __shared__ Sort::TempStorage for_sort;
  __shared__ Scan::TempStorage for_scan;
  int own[2];
  cub::LoadDirectBlocked(threadIdx.x, values, own);
  Sort(for_sort).Sort(own);
  Scan(for_scan).InclusiveSum(own, own);
  cub::StoreDirectBlocked(threadIdx.x, values, own);
}

CASE(cub_blocks) {
  auto want = random_values<int>(192, -1e6, 1e6, 5);
  Buffer<int> values(want);
  sort_and_sum<<<1, 96>>>(values.data);
  std::sort(want.begin(), want.end());
  std::partial_sum(want.begin(), want.end(), want.begin());
  expect_equal(values.read(), want);
}
