// Intrinsics on the two halves or four bytes of a word, such as `__vadd4`, and dot products of them.
#pragma once

#include "bits.h"
#include "integer_intrinsics.h"

namespace __wavelift {

template <class Part> WAVELIFT_DEVICE int part(unsigned word, int index) {
  return Part(word >> 8 * sizeof(Part) * index);
}

template <class Part> WAVELIFT_DEVICE int saturate(int value) {
  constexpr int count = 1 << 8 * sizeof(Part), least = Part(-1) < 0 ? -count / 2 : 0;
  return ::min(::max(value, least), least + count - 1);
}

template <class Part, class Operation> WAVELIFT_DEVICE unsigned by_parts(unsigned a, unsigned b, Operation operation) {
  constexpr int bits = 8 * sizeof(Part);
  unsigned result = 0;
#pragma unroll
  for (int i = 0; i < 32 / bits; i++)
    result |= (operation(part<Part>(a, i), part<Part>(b, i)) & ((1u << bits) - 1)) << bits * i;
  return result;
}

template <class Part> WAVELIFT_DEVICE unsigned sum_of_parts(unsigned word) {
  unsigned sum = 0;
#pragma unroll
  for (unsigned i = 0; i < 4 / sizeof(Part); i++) sum += part<Part>(word, i);
  return sum;
}

template <class A, class B> WAVELIFT_DEVICE unsigned dot(unsigned a, unsigned b, unsigned sum) {
#pragma unroll
  for (unsigned i = 0; i < 4 / sizeof(A); i++) sum += part<A>(a, i) * part<B>(b, i);
  return sum;
}

} // namespace __wavelift

#define WAVELIFT_PARTS(name, T, result)                                       \
  WAVELIFT_DEVICE unsigned name(unsigned first, unsigned second) {            \
    using Part = T;                                                           \
    return __wavelift::by_parts<Part>(first, second, [](int a, int b) -> int { return result; }); \
  }
#define WAVELIFT_PACKED(name, sign, result) \
  WAVELIFT_PARTS(__v##name##2, sign short, result) WAVELIFT_PARTS(__v##name##4, sign char, result)
#define WAVELIFT_COMPARE(name, sign, relation) \
  WAVELIFT_PACKED(set##name, sign, a relation b) WAVELIFT_PACKED(cmp##name, sign, -(a relation b))
#define WAVELIFT_SIGNED_OR_NOT(letter, sign)                                                     \
  WAVELIFT_PACKED(add##letter##s, sign, __wavelift::saturate<Part>(a + b))                       \
  WAVELIFT_PACKED(sub##letter##s, sign, __wavelift::saturate<Part>(a - b))                       \
  WAVELIFT_PACKED(absdiff##letter, sign, abs(a - b))                                             \
  WAVELIFT_PACKED(avg##letter, sign, (a + b + (a + b >= 0)) >> 1)                                \
  WAVELIFT_PACKED(min##letter, sign, min(a, b)) WAVELIFT_PACKED(max##letter, sign, max(a, b))    \
  WAVELIFT_COMPARE(lt##letter, sign, <) WAVELIFT_COMPARE(le##letter, sign, <=)                   \
  WAVELIFT_COMPARE(gt##letter, sign, >) WAVELIFT_COMPARE(ge##letter, sign, >=)                   \
  WAVELIFT_DEVICE unsigned __vsad##letter##2(unsigned a, unsigned b) {                           \
    return __wavelift::sum_of_parts<unsigned short>(__vabsdiff##letter##2(a, b));                \
  }                                                                                              \
  WAVELIFT_DEVICE unsigned __vsad##letter##4(unsigned a, unsigned b) {                           \
    return __wavelift::sum_of_parts<unsigned char>(__vabsdiff##letter##4(a, b));                 \
  }
WAVELIFT_SIGNED_OR_NOT(s, signed)
WAVELIFT_SIGNED_OR_NOT(u, unsigned)
WAVELIFT_PACKED(add, unsigned, a + b)
WAVELIFT_PACKED(sub, unsigned, a - b)
WAVELIFT_PACKED(haddu, unsigned, (a + b) >> 1)
WAVELIFT_COMPARE(eq, unsigned, ==)
WAVELIFT_COMPARE(ne, unsigned, !=)

#define WAVELIFT_UNARY(count)                                                                      \
  WAVELIFT_DEVICE unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }               \
  WAVELIFT_DEVICE unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }           \
  WAVELIFT_DEVICE unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(0, x); }          \
  WAVELIFT_DEVICE unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); }
WAVELIFT_UNARY(2)
WAVELIFT_UNARY(4)

#define WAVELIFT_DOTS(sign, Halves, Bytes)                                                  \
  WAVELIFT_DEVICE sign int __dp4a(Bytes a, Bytes b, sign int sum) {                         \
    return __wavelift::dot<sign char, sign char>(__wavelift::same_bits<unsigned>(a), __wavelift::same_bits<unsigned>(b), sum);  \
  }                                                                                         \
  WAVELIFT_DEVICE sign int __dp2a_lo(Halves a, Bytes b, sign int sum) {                     \
    return __wavelift::dot<sign short, sign char>(__wavelift::same_bits<unsigned>(a), __wavelift::same_bits<unsigned>(b), sum); \
  }                                                                                         \
  WAVELIFT_DEVICE sign int __dp2a_hi(Halves a, Bytes b, sign int sum) {                     \
    return __wavelift::dot<sign short, sign char>(__wavelift::same_bits<unsigned>(a), __wavelift::same_bits<unsigned>(b) >> 16, sum); \
  }
WAVELIFT_DOTS(signed, int, int)
WAVELIFT_DOTS(signed, short2, char4)
WAVELIFT_DOTS(unsigned, unsigned, unsigned)
WAVELIFT_DOTS(unsigned, ushort2, uchar4)

#undef WAVELIFT_PARTS
#undef WAVELIFT_PACKED
#undef WAVELIFT_COMPARE
#undef WAVELIFT_SIGNED_OR_NOT
#undef WAVELIFT_UNARY
#undef WAVELIFT_DOTS
