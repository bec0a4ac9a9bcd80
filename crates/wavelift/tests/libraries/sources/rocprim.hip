// rocPRIM's device-wide algorithms, against the C++ library's.
#include "check.h"

#include <rocprim/rocprim.hpp>

// One element, less than a block, and many blocks with a ragged end.
const size_t sizes[] = {1, 700, 100003};

// Runs an algorithm that first says how much temporary storage it needs.
#define RUN(algorithm, ...)                                          \
  do {                                                               \
    size_t bytes;                                                    \
    MUST(rocprim::algorithm(nullptr, bytes, __VA_ARGS__));           \
    Buffer<u8> storage(bytes);                                       \
    MUST(rocprim::algorithm((void *)storage.data, bytes, __VA_ARGS__)); \
  } while (0)

CASE(scan) {
  for (size_t size : sizes) {
    auto values = random_values<int>(size, -1000, 1000, 1), want = values;
    Buffer<int> in(values), out(size);
    RUN(inclusive_scan, in.data, out.data, size, rocprim::plus<int>());
    std::inclusive_scan(values.begin(), values.end(), want.begin());
    expect_equal(out.read(), want, "inclusive");

    // Whole numbers, whose sums are exact in any order.
    vector<double> reals(values.begin(), values.end()), sums = reals;
    Buffer<double> real_in(reals), real_out(size);
    RUN(exclusive_scan, real_in.data, real_out.data, .5, size, rocprim::plus<double>());
    std::exclusive_scan(reals.begin(), reals.end(), sums.begin(), .5);
    expect_equal(real_out.read(), sums, "exclusive");
  }
}

CASE(reduce) {
  for (size_t size : sizes) {
    auto values = random_values<i64>(size, -1e13, 1e13, 2);
    Buffer<i64> in(values), sum(1);
    RUN(reduce, in.data, sum.data, i64(7), size, rocprim::plus<i64>());
    expect_equal(sum.read(), {std::accumulate(values.begin(), values.end(), i64(7))}, "sum");

    auto reals = random_values<float>(size, -5, 5, 3);
    Buffer<float> real_in(reals), least(1);
    RUN(reduce, real_in.data, least.data, size, rocprim::minimum<float>());
    expect_equal(least.read(), {*std::min_element(reals.begin(), reals.end())}, "minimum");
  }
}

CASE(select) {
  for (size_t size : sizes) {
    auto values = random_values<int>(size, 0, 4, 4);
    Buffer<int> in(values), out(size);
    Buffer<u32> count(1);
    auto selected = [&] {
      auto all = out.read();
      all.resize(std::min<size_t>(count.read()[0], size + 1));
      return all;
    };
    auto is_odd = [] BOTH(int value) { return value % 2 == 1; };
    RUN(select, in.data, out.data, count.data, size, is_odd);
    vector<int> odd;
    std::copy_if(values.begin(), values.end(), std::back_inserter(odd), is_odd);
    expect_equal(selected(), odd, "odd");

    RUN(unique, in.data, out.data, count.data, size);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    expect_equal(selected(), values, "unique");
  }
}

CASE(sort) {
  // From a million keys on, the radix sort no longer merges.
  for (size_t size : {size_t(1), size_t(700), size_t(100003), size_t(1100003)}) {
    auto keys = random_values<float>(size, -1e4, 1e4, 5);
    auto order = tabulate(size, [](int i) { return i; });
    Buffer<float> keys_in(keys), keys_out(size);
    Buffer<int> order_in(order), order_out(size);
    RUN(radix_sort_pairs, keys_in.data, keys_out.data, order_in.data, order_out.data, size);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
    expect_equal(order_out.read(), order, "order");
    expect_equal(keys_out.read(), tabulate(size, [&](int i) { return keys[order[i]]; }), "keys");
  }
  for (size_t size : sizes) {
    auto keys = random_values<u64>(size, 0, 1e19, 6);
    Buffer<u64> in(keys), out(size);
    RUN(merge_sort, in.data, out.data, size, rocprim::greater<u64>());
    std::sort(keys.rbegin(), keys.rend());
    expect_equal(out.read(), keys, "merged");
  }
}
