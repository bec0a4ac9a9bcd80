// Warp matrix functions. CUDA leaves open which lane holds which element. Here each lane holds a run
// of one row, or of one column of the second factor.
#pragma once

#include "cuda_bf16.h"

#ifdef __CUDA__

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

WAVELIFT_DEVICE float __float_to_tf32(float x) {
  return __builtin_isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu) : x;
}

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  static_assert(M <= 32 && N <= 32 && M * K % 32 == 0 && N * K % 32 == 0, "no matrix fragment has this shape");
  static constexpr bool is_tf32 = std::is_same<T, precision::tf32>::value;
  static constexpr bool is_transposed = std::is_same<Use, matrix_b>::value;
  static constexpr int lines = is_transposed ? N : M, line_length = std::is_same<Use, accumulator>::value ? N : K;

  using element_type = typename std::conditional<is_tf32, float, T>::type;
  using storage_element_type = element_type;
  enum { num_elements = lines * line_length / 32, num_storage_elements = num_elements };
  element_type x[num_elements];

  static __device__ unsigned line() { return __wavelift::lane() * num_elements / line_length; }
  static __device__ unsigned position(int index) { return __wavelift::lane() * num_elements % line_length + index; }
  static __device__ size_t offset(int index, unsigned stride, layout_t layout) {
    bool is_along = (layout == mem_row_major) != is_transposed;
    return is_along ? size_t(line()) * stride + position(index) : size_t(position(index)) * stride + line();
  }

  // Gathers a whole line from the lanes that hold it.
  template <class Sum> __device__ __forceinline__ void gather(unsigned line, Sum (&values)[line_length]) const {
    constexpr int runs = line_length / num_elements;
#pragma unroll
    for (int run = 0; run < runs; run++) {
      fragment held = __wavelift::by_words(*this, [&](int word) { return __shfl_sync(~0u, word, line * runs + run); });
#pragma unroll
      for (int i = 0; i < num_elements; i++) {
        Sum value = held.x[i];
        values[run * num_elements + i] = is_tf32 ? __uint_as_float(__float_as_uint(value) & ~0x1fffu) : value;
      }
    }
  }
};

template <class Fragment, class Value> WAVELIFT_DEVICE void fill_fragment(Fragment &fragment, const Value &value) {
#pragma unroll
  for (auto &element : fragment.x) element = value;
}

template <class Fragment>
WAVELIFT_DEVICE void load_matrix_sync(Fragment &fragment, const typename Fragment::element_type *matrix, unsigned stride,
                                      layout_t layout) {
  __syncwarp();
#pragma unroll
  for (int i = 0; i < Fragment::num_elements; i++) fragment.x[i] = matrix[Fragment::offset(i, stride, layout)];
}

template <class Use, int M, int N, int K, class T, class Layout, class Element>
WAVELIFT_DEVICE void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &factor, const Element *matrix, unsigned stride) {
  static_assert(!std::is_void<Layout>::value, "loading an accumulator needs a layout");
  load_matrix_sync(factor, matrix, stride, std::is_same<Layout, row_major>::value ? mem_row_major : mem_col_major);
}

template <class Fragment>
WAVELIFT_DEVICE void store_matrix_sync(typename Fragment::element_type *matrix, const Fragment &fragment, unsigned stride,
                                       layout_t layout) {
#pragma unroll
  for (int i = 0; i < Fragment::num_elements; i++) matrix[Fragment::offset(i, stride, layout)] = fragment.x[i];
  __syncwarp();
}

template <int M, int N, int K, class D, class T, class LayoutA, class LayoutB, class C>
WAVELIFT_DEVICE void mma_sync(fragment<accumulator, M, N, K, D> &d, const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                              const fragment<matrix_b, M, N, K, T, LayoutB> &b, const fragment<accumulator, M, N, K, C> &c,
                              bool saturates = false) {
  constexpr bool is_half = std::is_same<D, __half>::value, is_integer = std::is_integral<D>::value;
  using Sum = typename std::conditional<is_half, float, D>::type;
  Sum row[K], column[K];
  a.gather(d.line(), row);
#pragma unroll
  for (int i = 0; i < d.num_elements; i++) {
    b.gather(d.position(i), column);
    typename std::conditional<is_integer, long, Sum>::type sum = Sum(c.x[i]);
#pragma unroll
    for (int k = 0; k < K; k++) sum += row[k] * column[k];
    if (saturates) {
      double most = is_integer ? INT_MAX : is_half ? 65504 : sizeof(D) == 4 ? __FLT_MAX__ : __DBL_MAX__;
      sum = sum == sum ? __wavelift::within(double(sum), -most - is_integer, most) : 0;
    }
    d.x[i] = Sum(sum);
  }
}

} // namespace wmma
} // namespace nvcuda

#endif
