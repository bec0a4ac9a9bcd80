; Arithmetic on singles. MODE starts as 0x3c0: to nearest, IEEE, and only singles flushed.
; An integer stands for the bits of a float, so `1.0 + 1` is the next after one.
; arch: gfx803

; Signed zeros, infinities and NaN.
; given: v0 = [1.5, 0.0, -0.0, inf, inf, nan], v1 = [-0.25, -0.0, -0.0, -inf, 0.0, 1.0]
v_add_f32 v6, v0, v1
; expect: v6 = [1.25, 0.0, -0.0, nan, inf, nan]
v_sub_f32 v6, v0, v1
; expect: v6 = [1.75, 0.0, 0.0, inf, inf, nan]
v_subrev_f32 v6, v0, v1
; expect: v6 = [-1.75, -0.0, 0.0, -inf, -inf, nan]
v_mul_f32 v6, v0, v1
; expect: v6 = [-0.375, -0.0, 0.0, -inf, nan, nan]
v_fma_f32 v6, v0, v1, v0
; expect: v6 = [1.125, 0.0, 0.0, nan, nan, nan]

; The negative zero is the smaller. A quiet NaN loses, and so does a signalling one without IEEE.
; given: v0 = [1.5, 0.0, -0.0, nan, 2.0, nan, 0x7f800001, 3.0]
; given: v1 = [-2.0, -0.0, 0.0, 1.0, nan, nan, 1.0, 0x7f800001]
v_min_f32 v6, v0, v1
; expect: v6 = [-2.0, -0.0, -0.0, 1.0, 2.0, nan, nan, nan]
v_max_f32 v6, v0, v1
; expect: v6 = [1.5, 0.0, 0.0, 1.0, 2.0, nan, nan, nan]
; given: mode = 0x1c0
v_min_f32 v6, v0, v1
; expect: v6 = [-2.0, -0.0, -0.0, 1.0, 2.0, nan, 1.0, 3.0]

; Whole numbers.
; given: v0 = [2.5, -2.5, 1.5, -0.25, 0.75, -inf, nan]
v_trunc_f32 v6, v0
; expect: v6 = [2.0, -2.0, 1.0, -0.0, 0.0, -inf, nan]
v_ceil_f32 v6, v0
; expect: v6 = [3.0, -2.0, 2.0, -0.0, 1.0, -inf, nan]
v_floor_f32 v6, v0
; expect: v6 = [2.0, -3.0, 1.0, -1.0, 0.0, -inf, nan]
v_rndne_f32 v6, v0
; expect: v6 = [2.0, -2.0, 2.0, -0.0, 1.0, -inf, nan]
v_fract_f32 v6, v0
; expect: v6 = [0.5, 0.5, 0.5, 0.75, 0.75, nan, nan]

; A fraction stays below one.
; given: v0 = 0x80800000
v_fract_f32 v6, v0
; expect: v6 = 0x3f7fffff

; Significands and exponents, with denormals kept.
; given: mode = 0x3f0, v0 = [12.0, -0.5, -0.0, inf, nan, 3, 0x7f7fffff]
v_frexp_mant_f32 v6, v0
; expect: v6 = [0.75, -0.5, -0.0, inf, nan, 0.75, 0x3f7fffff]
v_frexp_exp_i32_f32 v8, v0
; expect: v8 = [4, 0, 0, 0, 0, -147, 128]

; Scaling rounds once, also to a denormal, and takes any exponent.
; given: mode = 0x3f0, v0 = [1.5, -1.5, 1.5, 1.25, 1, 0x7f7fffff, 0.0, inf, 0x7f7fffff]
; given: v2 = [3, 0x7fffffff, -149, -149 + 1, 276, 0x80000000, 0x7fffffff, 0x80000000, -276]
v_ldexp_f32 v6, v0, v2
; expect: v6 = [12.0, -inf, 2, 2, 0x7f000000, 0.0, 0.0, inf, 2]

; Reciprocals and roots that are exact.
; given: v0 = [4.0, 0.25, 0.0, -0.0, inf, -inf, -2.0, nan]
v_rcp_f32 v6, v0
; expect: v6 = [0.25, 4.0, inf, -inf, 0.0, -0.0, -0.5, nan]
v_sqrt_f32 v6, v0
; expect: v6 = [2.0, 0.5, 0.0, -0.0, inf, nan, nan, nan]
v_rsq_f32 v6, v0
; expect: v6 = [0.5, 2.0, inf, -inf, 0.0, nan, nan, nan]

; The fix-up of a quotient, a denominator and a numerator.
; given: v0 = [1.5, 1.5, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0]
; given: v1 = [2.0, -2.0, 0.0, inf, -0.0, 2.0, -inf, 2.0, nan]
; given: v4 = [3.0, 3.0, 0.0, -inf, 3.0, inf, 3.0, -0.0, 3.0]
v_div_fixup_f32 v6, v0, v1, v4
; expect: v6 = [1.5, -1.5, nan, nan, -inf, inf, -0.0, -0.0, nan]

; Each rounding direction, on one plus the least normal number and on overflow.
; given: v0 = [1.0, -1.0, 0x7f7fffff, 0xff7fffff]
; given: v1 = [0x800000, 0x80800000, 0x7f7fffff, 0xff7fffff]
v_add_f32 v6, v0, v1
; expect: v6 = [1.0, -1.0, inf, -inf]
; given: mode = 0x3c1
v_add_f32 v6, v0, v1
; expect: v6 = [1.0 + 1, -1.0, inf, 0xff7fffff]
; given: mode = 0x3c2
v_add_f32 v6, v0, v1
; expect: v6 = [1.0, -1.0 + 1, 0x7f7fffff, -inf]
v_add_f32 v6, v0, -v0
; expect: v6 = -0.0
; given: mode = 0x3c3
v_add_f32 v6, v0, v1
; expect: v6 = [1.0, -1.0, 0x7f7fffff, 0xff7fffff]

; Each denormal mode, on a denormal operand and on a denormal result.
; given: v0 = [0x400000, 0x80800000], v1 = [2.0, 0.5], mode = 0x3f0
v_mul_f32 v6, v0, v1
; expect: v6 = [0x800000, -0.0 + 0x400000]
; given: mode = 0x3d0
v_mul_f32 v6, v0, v1
; expect: v6 = [0x800000, -0.0]
; given: mode = 0x3e0
v_mul_f32 v6, v0, v1
; expect: v6 = [0.0, -0.0 + 0x400000]
; given: mode = 0x3c0
v_mul_f32 v6, v0, v1
; expect: v6 = [0.0, -0.0]

; `abs` comes before `neg`, and `clamp` turns NaN to zero only with DX10_CLAMP.
; given: v0 = [-0.25, 0.75, -3.0, nan], v1 = 0.5
v_add_f32 v6, -|v0|, |v1|
; expect: v6 = [0.25, -0.25, -2.5, nan]
v_add_f32 v6, v0, v1 clamp
; expect: v6 = [0.25, 1.0, 0.0, 0.0]
; given: mode = 0x2c0
v_add_f32 v6, v0, v1 clamp
; expect: v6 = [0.25, 1.0, 0.0, nan]

; `omod` comes before `clamp`, and counts only without IEEE and with results flushed.
; given: v0 = [0.375, -0.0, -3.0], mode = 0x100
v_add_f32 v6, v0, v0 mul:2
; expect: v6 = [1.5, 0.0, -12.0]
v_add_f32 v6, v0, v0 mul:4
; expect: v6 = [3.0, 0.0, -24.0]
v_add_f32 v6, v0, v0 div:2
; expect: v6 = [0.375, 0.0, -3.0]
v_add_f32 v6, v0, v0 clamp mul:2
; expect: v6 = [1.0, 0.0, 0.0]
; given: mode = 0x300
v_add_f32 v6, v0, v0 mul:2
; expect: v6 = [0.75, -0.0, -6.0]
; given: mode = 0x1f0
v_add_f32 v6, v0, v0 mul:2
; expect: v6 = [0.75, -0.0, -6.0]

; A fused multiply-add keeps the last digits of the product.
; given: v0 = 1.0 + 1, v1 = -1.0 + 2, mode = 0x3f0
v_fma_f32 v6, v0, v0, v1
; expect: v6 = 0x28800000
; Any other rounds the product first, and flushes denormals whatever MODE says.
; given: v0 = [1.0 + 1, 2.0, 0x400000, 0x800000], v1 = [1.0 + 1, 3.0, 4.0, 0.5]
; given: v4 = [-1.0 + 2, 1.0, 0.0, 0.0], v6 = [-1.0 + 2, 1.0, 0.0, 0.0]
v_mac_f32 v6, v0, v1
; expect: v6 = [0.0, 7.0, 0.0, 0.0]
v_mad_f32 v8, v0, v1, v4
; expect: v8 = [0.0, 7.0, 0.0, 0.0]
; given: v0 = [2.0, -1.0], v1 = 3.0
v_madmk_f32 v6, v0, 0x41200000, v1
; expect: v6 = [23.0, -7.0]
v_madak_f32 v6, v0, v1, 0x41200000
; expect: v6 = [16.0, 7.0]

; Powers of two, their logarithms, and angles in turns.
; given: v0 = [3.0, -2.0, -0.0, -inf, inf, nan, 128.0, -127.0]
v_exp_f32 v6, v0
; expect: v6 = [8.0, 0.25, 1.0, 0.0, inf, nan, inf, 0.0]
; given: v0 = [8.0, 0.25, 1.0, 0.0, -0.0, -1.0, inf, nan]
v_log_f32 v6, v0
; expect: v6 = [3.0, -2.0, 0.0, -inf, -inf, nan, inf, nan]
; given: v0 = [0.0, -0.0, 0.25, -0.25, 1.75, inf, nan, 0x7f7fffff]
v_sin_f32 v6, v0
; expect: v6 = [0.0, -0.0, 1.0, -1.0, -1.0, nan, nan, 0.0]
; given: v0 = [0.0, -0.0, 0.5, -1.5, 2.0, -inf, nan, 0x7f7fffff]
v_cos_f32 v6, v0
; expect: v6 = [1.0, 1.0, -1.0, -1.0, 1.0, nan, nan, 1.0]

; The steps of a division scale an operand, given a denominator and a numerator. VCC says where
; only one was scaled: for a huge quotient and a denormal one, but not for a tiny numerator.
; given: mode = 0x3f0
; given: v0 = [3.0, 0x3d800000, 4.0, 0.25, 0.0], v1 = [5.0, 0x71800000, 0x800000, 0x800000, 1.0]
v_div_scale_f32 v6, vcc, v0, v0, v1
; expect: v6 = [3.0, 0x5d800000, 4.0, 0x5e800000, nan], vcc = 0x6318c6318c6318c6
v_div_scale_f32 v6, s[0:1], v1, v0, v1
; expect: v6 = [5.0, 0x71800000, 0x20800000, 0x20800000, nan], s[0:1] = 0x6318c6318c6318c6

; Where VCC says so, the last multiply-add scales back: up for a large addend, else down.
; given: v0 = 0.5, v1 = 2.0, v4 = [3.0, 3.0, 1.0, 1.0], vcc = 0x6666666666666666
v_div_fmas_f32 v6, v0, v1, v4
; expect: v6 = [4.0, 0x60800000, 0x20000000, 2.0]

; In the legacy forms, zero times anything is zero.
; given: v0 = [2.0, 0.0, nan, -0.0, inf], v1 = [3.0, inf, -0.0, 5.0, 2.0]
v_mul_legacy_f32 v2, v0, v1
; expect: v2 = [6.0, 0.0, 0.0, 0.0, inf]
v_mad_legacy_f32 v2, v0, v1, 1.0
; expect: v2 = [7.0, 1.0, 1.0, 1.0, inf]
; given: v0 = [4.0, 1.0, 0.0]
v_exp_legacy_f32 v2, v0
; expect: v2 = [16.0, 2.0, 1.0]
v_log_legacy_f32 v2, v0
; expect: v2 = [2.0, 0.0, -inf]
v_rcp_iflag_f32 v2, v0
; expect: v2 = [0.25, 1.0, inf]

; The special functions flush denormals whatever MODE says.
; given: mode = 0x3f0, v0 = [0x400000, 0x80400000, 0x800000]
v_rcp_f32 v1, v0
; expect: v1 = [inf, -inf, 0x7e800000]
v_sqrt_f32 v1, v0
; expect: v1 = [0.0, -0.0, 0x20000000]
v_rsq_f32 v1, v0
; expect: v1 = [inf, -inf, 0x5f000000]
v_log_f32 v1, v0
; expect: v1 = [-inf, -inf, -126.0]
; given: v0 = [0x7f000000, 0xff000000]
v_rcp_f32 v1, v0
; expect: v1 = [0.0, -0.0]

; A minimum, a maximum and a median keep denormals whatever MODE says.
; given: v0 = [1, 0x80000002], v1 = 3
v_min_f32 v2, v0, v1
v_max_f32 v3, v0, v1
v_med3_f32 v4, v0, v1, 2
; expect: v2 = [1, 0x80000002], v3 = 3, v4 = 2

; Three numbers in every order. With a NaN, the median is the minimum.
; given: v0 = [-1.0, -1.0, 2.0, 2.0, 3.0, 3.0, nan, 2.0, 2.0]
; given: v1 = [2.0, 3.0, -1.0, 3.0, -1.0, 2.0, 2.0, nan, 3.0]
; given: v2 = [3.0, 2.0, 3.0, -1.0, 2.0, -1.0, 3.0, 3.0, nan]
v_min3_f32 v3, v0, v1, v2
; expect: v3 = [6 of -1.0, 3 of 2.0]
v_max3_f32 v3, v0, v1, v2
; expect: v3 = 3.0
v_med3_f32 v3, v0, v1, v2
; expect: v3 = 2.0

; A direction at each face of a cube, and one at a corner.
; given: v0 = [3.0, -3.0, 1.0, 1.0, 1.0, 1.0, 1.0], v1 = [1.0, 1.0, 3.0, -3.0, 2.0, 2.0, 1.0]
; given: v2 = [2.0, 2.0, 2.0, 2.0, 3.0, -3.0, 1.0]
v_cubeid_f32 v3, v0, v1, v2
; expect: v3 = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 4.0]
v_cubema_f32 v3, v0, v1, v2
; expect: v3 = [6.0, -6.0, 6.0, -6.0, 6.0, -6.0, 2.0]
v_cubesc_f32 v3, v0, v1, v2
; expect: v3 = [-2.0, 2.0, 1.0, 1.0, 1.0, -1.0, 1.0]
v_cubetc_f32 v3, v0, v1, v2
; expect: v3 = [-1.0, -1.0, 2.0, -2.0, -2.0, -2.0, -1.0]

; Logic on the sign, as compilers write abs and neg where an instruction takes no modifiers.
; given: v0 = [1.5, -2.5, nan]
v_and_b32 v1, 0x7fffffff, v0
v_xor_b32 v2, 0x80000000, v0
v_or_b32 v3, 0x80000000, v0
v_mul_f32 v1, 2.0, v1
v_mul_f32 v2, 2.0, v2
v_mul_f32 v4, 2.0, v3
; expect: v1 = [3.0, 5.0, nan], v2 = [-3.0, 5.0, nan], v4 = [-3.0, -5.0, nan]
; expect: v3 = [-1.5, -2.5, 0xffc00000]

; A move and a select keep a NaN's bits and a denormal, even with modifiers.
; given: v0 = [48 of 0xff800001, 16 of 1], v1 = 0x7fc12345, vcc = 0xffffffff
v_cndmask_b32_e64 v2, -v0, -|v1|, vcc
; expect: v2 = [32 of 0xffc12345, 16 of 0x7f800001, 16 of 0x80000001]
