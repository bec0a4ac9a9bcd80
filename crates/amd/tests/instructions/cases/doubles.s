; Arithmetic on doubles. MODE starts as 0x3c0: to nearest, IEEE, and only singles flushed.
; An integer stands for the bits of a float, so `1.0 + 1` is the next after one.
; arch: gfx803

; Signed zeros, infinities and NaN.
; given: v[0:1] = [1.5, 0.0, -0.0, inf, inf, nan], v[2:3] = [-0.25, -0.0, -0.0, -inf, 0.0, 1.0]
v_add_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [1.25, 0.0, -0.0, nan, inf, nan]
v_mul_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [-0.375, -0.0, 0.0, -inf, nan, nan]
v_fma_f64 v[6:7], v[0:1], v[2:3], v[0:1]
; expect: v[6:7] = [1.125, 0.0, 0.0, nan, nan, nan]

; The negative zero is the smaller. A quiet NaN loses, and so does a signalling one without IEEE.
; given: v[0:1] = [1.5, 0.0, -0.0, nan, 2.0, nan, 0x7ff0000000000001, 3.0]
; given: v[2:3] = [-2.0, -0.0, 0.0, 1.0, nan, nan, 1.0, 0x7ff0000000000001]
v_min_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [-2.0, -0.0, -0.0, 1.0, 2.0, nan, nan, nan]
v_max_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [1.5, 0.0, 0.0, 1.0, 2.0, nan, nan, nan]
; given: mode = 0x1c0
v_min_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [-2.0, -0.0, -0.0, 1.0, 2.0, nan, 1.0, 3.0]

; Whole numbers.
; given: v[0:1] = [2.5, -2.5, 1.5, -0.25, 0.75, -inf, nan]
v_trunc_f64 v[6:7], v[0:1]
; expect: v[6:7] = [2.0, -2.0, 1.0, -0.0, 0.0, -inf, nan]
v_ceil_f64 v[6:7], v[0:1]
; expect: v[6:7] = [3.0, -2.0, 2.0, -0.0, 1.0, -inf, nan]
v_floor_f64 v[6:7], v[0:1]
; expect: v[6:7] = [2.0, -3.0, 1.0, -1.0, 0.0, -inf, nan]
v_rndne_f64 v[6:7], v[0:1]
; expect: v[6:7] = [2.0, -2.0, 2.0, -0.0, 1.0, -inf, nan]
v_fract_f64 v[6:7], v[0:1]
; expect: v[6:7] = [0.5, 0.5, 0.5, 0.75, 0.75, nan, nan]

; A fraction stays below one.
; given: v[0:1] = 0x8010000000000000
v_fract_f64 v[6:7], v[0:1]
; expect: v[6:7] = 0x3fefffffffffffff

; Significands and exponents, with denormals kept.
; given: mode = 0x3f0, v[0:1] = [12.0, -0.5, -0.0, inf, nan, 3, 0x7fefffffffffffff]
v_frexp_mant_f64 v[6:7], v[0:1]
; expect: v[6:7] = [0.75, -0.5, -0.0, inf, nan, 0.75, 0x3fefffffffffffff]
v_frexp_exp_i32_f64 v8, v[0:1]
; expect: v8 = [4, 0, 0, 0, 0, -1072, 1024]

; Scaling rounds once, also to a denormal, and takes any exponent.
; given: mode = 0x3f0
; given: v[0:1] = [1.5, -1.5, 1.5, 1.25, 1, 0x7fefffffffffffff, 0.0, inf, 0x7fefffffffffffff]
; given: v2 = [3, 0x7fffffff, -1074, -1074 + 1, 2097, 0x80000000, 0x7fffffff, 0x80000000, -2097]
v_ldexp_f64 v[6:7], v[0:1], v2
; expect: v[6:7] = [12.0, -inf, 2, 2, 0x7fe0000000000000, 0.0, 0.0, inf, 2]

; Reciprocals and roots that are exact.
; given: v[0:1] = [4.0, 0.25, 0.0, -0.0, inf, -inf, -2.0, nan]
v_rcp_f64 v[6:7], v[0:1]
; expect: v[6:7] = [0.25, 4.0, inf, -inf, 0.0, -0.0, -0.5, nan]
v_sqrt_f64 v[6:7], v[0:1]
; expect: v[6:7] = [2.0, 0.5, 0.0, -0.0, inf, nan, nan, nan]
v_rsq_f64 v[6:7], v[0:1]
; expect: v[6:7] = [0.5, 2.0, inf, -inf, 0.0, nan, nan, nan]

; The fix-up of a quotient, a denominator and a numerator.
; given: v[0:1] = [1.5, 1.5, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0]
; given: v[2:3] = [2.0, -2.0, 0.0, inf, -0.0, 2.0, -inf, 2.0, nan]
; given: v[4:5] = [3.0, 3.0, 0.0, -inf, 3.0, inf, 3.0, -0.0, 3.0]
v_div_fixup_f64 v[6:7], v[0:1], v[2:3], v[4:5]
; expect: v[6:7] = [1.5, -1.5, nan, nan, -inf, inf, -0.0, -0.0, nan]

; Each rounding direction, on one plus the least normal number and on overflow.
; given: v[0:1] = [1.0, -1.0, 0x7fefffffffffffff, 0xffefffffffffffff]
; given: v[2:3] = [0x10000000000000, 0x8010000000000000, 0x7fefffffffffffff, 0xffefffffffffffff]
v_add_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [1.0, -1.0, inf, -inf]
; given: mode = 0x3c4
v_add_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [1.0 + 1, -1.0, inf, 0xffefffffffffffff]
; given: mode = 0x3c8
v_add_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [1.0, -1.0 + 1, 0x7fefffffffffffff, -inf]
v_add_f64 v[6:7], v[0:1], -v[0:1]
; expect: v[6:7] = -0.0
; given: mode = 0x3cc
v_add_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [1.0, -1.0, 0x7fefffffffffffff, 0xffefffffffffffff]

; Each denormal mode, on a denormal operand and on a denormal result.
; given: v[0:1] = [0x8000000000000, 0x8010000000000000], v[2:3] = [2.0, 0.5], mode = 0x3f0
v_mul_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [0x10000000000000, -0.0 + 0x8000000000000]
; given: mode = 0x370
v_mul_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [0x10000000000000, -0.0]
; given: mode = 0x3b0
v_mul_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [0.0, -0.0 + 0x8000000000000]
; given: mode = 0x330
v_mul_f64 v[6:7], v[0:1], v[2:3]
; expect: v[6:7] = [0.0, -0.0]

; `abs` comes before `neg`, and `clamp` turns NaN to zero only with DX10_CLAMP.
; given: v[0:1] = [-0.25, 0.75, -3.0, nan], v[2:3] = 0.5
v_add_f64 v[6:7], -|v[0:1]|, |v[2:3]|
; expect: v[6:7] = [0.25, -0.25, -2.5, nan]
v_add_f64 v[6:7], v[0:1], v[2:3] clamp
; expect: v[6:7] = [0.25, 1.0, 0.0, 0.0]
; given: mode = 0x2c0
v_add_f64 v[6:7], v[0:1], v[2:3] clamp
; expect: v[6:7] = [0.25, 1.0, 0.0, nan]

; `omod` comes before `clamp`, and counts only without IEEE and with results flushed.
; given: v[0:1] = [0.375, -0.0, -3.0], mode = 0x100
v_add_f64 v[6:7], v[0:1], v[0:1] mul:2
; expect: v[6:7] = [1.5, 0.0, -12.0]
v_add_f64 v[6:7], v[0:1], v[0:1] mul:4
; expect: v[6:7] = [3.0, 0.0, -24.0]
v_add_f64 v[6:7], v[0:1], v[0:1] div:2
; expect: v[6:7] = [0.375, 0.0, -3.0]
v_add_f64 v[6:7], v[0:1], v[0:1] clamp mul:2
; expect: v[6:7] = [1.0, 0.0, 0.0]
; given: mode = 0x300
v_add_f64 v[6:7], v[0:1], v[0:1] mul:2
; expect: v[6:7] = [0.75, -0.0, -6.0]
; given: mode = 0x1f0
v_add_f64 v[6:7], v[0:1], v[0:1] mul:2
; expect: v[6:7] = [0.75, -0.0, -6.0]

; A fused multiply-add keeps the last digits of the product.
; given: v[0:1] = 1.0 + 1, v[2:3] = -1.0 + 2, mode = 0x3f0
v_fma_f64 v[6:7], v[0:1], v[0:1], v[2:3]
; expect: v[6:7] = 0x3970000000000000

; The steps of a division scale an operand, given a denominator and a numerator. VCC says where
; only one was scaled: for a huge quotient and a denormal one, but not for a tiny numerator.
; given: mode = 0x3f0
; given: v[0:1] = [3.0, 0x3fb0000000000000, 4.0, 0.25, 0.0]
; given: v[2:3] = [5.0, 0x71f0000000000000, 0x10000000000000, 0x10000000000000, 1.0]
v_div_scale_f64 v[6:7], vcc, v[0:1], v[0:1], v[2:3]
; expect: v[6:7] = [3.0, 0x47b0000000000000, 4.0, 0x47d0000000000000, nan], vcc = 0x6318c6318c6318c6
v_div_scale_f64 v[6:7], s[0:1], v[2:3], v[0:1], v[2:3]
; expect: v[6:7] = [5.0, 0x71f0000000000000, 0x810000000000000, 0x810000000000000, nan]
; expect: s[0:1] = 0x6318c6318c6318c6

; Where VCC says so, the last multiply-add scales back: up for a large addend, else down.
; given: v[0:1] = 0.5, v[2:3] = 2.0, v[4:5] = [3.0, 3.0, 1.0, 1.0], vcc = 0x6666666666666666
v_div_fmas_f64 v[6:7], v[0:1], v[2:3], v[4:5]
; expect: v[6:7] = [4.0, 0x4810000000000000, 0x3800000000000000, 2.0]

; Logic on the sign is on the high word. The same bit of the low word is a digit.
; given: v[0:1] = [1.5, -2.5], v[2:3] = [1.5, -2.5]
v_xor_b32 v1, 0x80000000, v1
v_xor_b32 v2, 0x80000000, v2
v_mul_f64 v[4:5], 2.0, v[0:1]
v_mul_f64 v[6:7], 2.0, v[2:3]
; expect: v[4:5] = [-3.0, 5.0], v[6:7] = [3.0 + 0x80000000, -5.0 + 0x80000000]

; Digits of 2/π, from where they matter to the angle. For a huge angle they are scaled by 2^128.
; given: v[0:1] = [1.0, 1.0, -3.0, 1.2676506002282294e+30, 1e+300], v2 = [0, 1, 2, 0, 2]
v_trig_preop_f64 v[4:5], v[0:1], v2
; expect: v[4:5] = [0.6366197723675813, 7.166494911215067e-17, 1.0181664387499708e-32,
;     2.9370955403718094e-16, 1.0909628855865744e-277]
