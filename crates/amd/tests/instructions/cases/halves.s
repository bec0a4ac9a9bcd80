; Arithmetic on halves. MODE starts as 0x3c0: to nearest, IEEE, and only singles flushed.
; An integer stands for the bits of a float, so `1.0h + 1` is the next after one.
; arch: gfx803

; Signed zeros, infinities and NaN.
; given: v0 = [1.5h, 0.0h, -0.0h, infh, infh, nanh], v1 = [-0.25h, -0.0h, -0.0h, -infh, 0.0h, 1.0h]
v_add_f16 v6, v0, v1
; expect: v6 = [1.25h, 0.0h, -0.0h, nanh, infh, nanh]
v_sub_f16 v6, v0, v1
; expect: v6 = [1.75h, 0.0h, 0.0h, infh, infh, nanh]
v_subrev_f16 v6, v0, v1
; expect: v6 = [-1.75h, -0.0h, 0.0h, -infh, -infh, nanh]
v_mul_f16 v6, v0, v1
; expect: v6 = [-0.375h, -0.0h, 0.0h, -infh, nanh, nanh]
v_fma_f16 v6, v0, v1, v0
; expect: v6 = [1.125h, 0.0h, 0.0h, nanh, nanh, nanh]

; The negative zero is the smaller. A quiet NaN loses, and so does a signalling one without IEEE.
; given: v0 = [1.5h, 0.0h, -0.0h, nanh, 2.0h, nanh, 0x7c01, 3.0h]
; given: v1 = [-2.0h, -0.0h, 0.0h, 1.0h, nanh, nanh, 1.0h, 0x7c01]
v_min_f16 v6, v0, v1
; expect: v6 = [-2.0h, -0.0h, -0.0h, 1.0h, 2.0h, nanh, nanh, nanh]
v_max_f16 v6, v0, v1
; expect: v6 = [1.5h, 0.0h, 0.0h, 1.0h, 2.0h, nanh, nanh, nanh]
; given: mode = 0x1c0
v_min_f16 v6, v0, v1
; expect: v6 = [-2.0h, -0.0h, -0.0h, 1.0h, 2.0h, nanh, 1.0h, 3.0h]

; Whole numbers.
; given: v0 = [2.5h, -2.5h, 1.5h, -0.25h, 0.75h, -infh, nanh]
v_trunc_f16 v6, v0
; expect: v6 = [2.0h, -2.0h, 1.0h, -0.0h, 0.0h, -infh, nanh]
v_ceil_f16 v6, v0
; expect: v6 = [3.0h, -2.0h, 2.0h, -0.0h, 1.0h, -infh, nanh]
v_floor_f16 v6, v0
; expect: v6 = [2.0h, -3.0h, 1.0h, -1.0h, 0.0h, -infh, nanh]
v_rndne_f16 v6, v0
; expect: v6 = [2.0h, -2.0h, 2.0h, -0.0h, 1.0h, -infh, nanh]
v_fract_f16 v6, v0
; expect: v6 = [0.5h, 0.5h, 0.5h, 0.75h, 0.75h, nanh, nanh]

; A fraction stays below one.
; given: v0 = 0x8400
v_fract_f16 v6, v0
; expect: v6 = 0x3bff

; Significands and exponents, with denormals kept.
; given: mode = 0x3f0, v0 = [12.0h, -0.5h, -0.0h, infh, nanh, 3, 0x7bff]
v_frexp_mant_f16 v6, v0
; expect: v6 = [0.75h, -0.5h, -0.0h, infh, nanh, 0.75h, 0x3bff]
v_frexp_exp_i16_f16 v8, v0
; expect: v8 = [4, 0, 0, 0, 0, 0xffea, 16]

; Scaling rounds once, also to a denormal, and takes any exponent.
; given: mode = 0x3f0, v0 = [1.5h, -1.5h, 1.5h, 1.25h, 1, 0x7bff, 0.0h, infh, 0x7bff]
; given: v2 = [3, 0x7fff, -24, -24 + 1, 39, 0xffff8000, 0x7fff, 0xffff8000, -39]
v_ldexp_f16 v6, v0, v2
; expect: v6 = [12.0h, -infh, 2, 2, 0x7800, 0.0h, 0.0h, infh, 2]

; Reciprocals and roots that are exact.
; given: v0 = [4.0h, 0.25h, 0.0h, -0.0h, infh, -infh, -2.0h, nanh]
v_rcp_f16 v6, v0
; expect: v6 = [0.25h, 4.0h, infh, -infh, 0.0h, -0.0h, -0.5h, nanh]
v_sqrt_f16 v6, v0
; expect: v6 = [2.0h, 0.5h, 0.0h, -0.0h, infh, nanh, nanh, nanh]
v_rsq_f16 v6, v0
; expect: v6 = [0.5h, 2.0h, infh, -infh, 0.0h, nanh, nanh, nanh]

; The fix-up of a quotient, a denominator and a numerator.
; given: v0 = [1.5h, 1.5h, 7.0h, 7.0h, 7.0h, 7.0h, 7.0h, 7.0h, 7.0h]
; given: v1 = [2.0h, -2.0h, 0.0h, infh, -0.0h, 2.0h, -infh, 2.0h, nanh]
; given: v4 = [3.0h, 3.0h, 0.0h, -infh, 3.0h, infh, 3.0h, -0.0h, 3.0h]
v_div_fixup_f16 v6, v0, v1, v4
; expect: v6 = [1.5h, -1.5h, nanh, nanh, -infh, infh, -0.0h, -0.0h, nanh]

; Each rounding direction, on one plus the least normal number and on overflow.
; given: v0 = [1.0h, -1.0h, 0x7bff, 0xfbff], v1 = [0x400, 0x8400, 0x7bff, 0xfbff]
v_add_f16 v6, v0, v1
; expect: v6 = [1.0h, -1.0h, infh, -infh]
; given: mode = 0x3c4
v_add_f16 v6, v0, v1
; expect: v6 = [1.0h + 1, -1.0h, infh, 0xfbff]
; given: mode = 0x3c8
v_add_f16 v6, v0, v1
; expect: v6 = [1.0h, -1.0h + 1, 0x7bff, -infh]
v_add_f16 v6, v0, -v0
; expect: v6 = -0.0h
; given: mode = 0x3cc
v_add_f16 v6, v0, v1
; expect: v6 = [1.0h, -1.0h, 0x7bff, 0xfbff]

; Each denormal mode, on a denormal operand and on a denormal result.
; given: v0 = [0x200, 0x8400], v1 = [2.0h, 0.5h], mode = 0x3f0
v_mul_f16 v6, v0, v1
; expect: v6 = [0x400, -0.0h + 0x200]
; given: mode = 0x370
v_mul_f16 v6, v0, v1
; expect: v6 = [0x400, -0.0h]
; given: mode = 0x3b0
v_mul_f16 v6, v0, v1
; expect: v6 = [0.0h, -0.0h + 0x200]
; given: mode = 0x330
v_mul_f16 v6, v0, v1
; expect: v6 = [0.0h, -0.0h]

; `abs` comes before `neg`, and `clamp` turns NaN to zero only with DX10_CLAMP.
; given: v0 = [-0.25h, 0.75h, -3.0h, nanh], v1 = 0.5h
v_add_f16 v6, -|v0|, |v1|
; expect: v6 = [0.25h, -0.25h, -2.5h, nanh]
v_add_f16 v6, v0, v1 clamp
; expect: v6 = [0.25h, 1.0h, 0.0h, 0.0h]
; given: mode = 0x2c0
v_add_f16 v6, v0, v1 clamp
; expect: v6 = [0.25h, 1.0h, 0.0h, nanh]

; `omod` comes before `clamp`, and counts only without IEEE and with results flushed.
; given: v0 = [0.375h, -0.0h, -3.0h], mode = 0x100
v_add_f16 v6, v0, v0 mul:2
; expect: v6 = [1.5h, 0.0h, -12.0h]
v_add_f16 v6, v0, v0 mul:4
; expect: v6 = [3.0h, 0.0h, -24.0h]
v_add_f16 v6, v0, v0 div:2
; expect: v6 = [0.375h, 0.0h, -3.0h]
v_add_f16 v6, v0, v0 clamp mul:2
; expect: v6 = [1.0h, 0.0h, 0.0h]
; given: mode = 0x300
v_add_f16 v6, v0, v0 mul:2
; expect: v6 = [0.75h, -0.0h, -6.0h]
; given: mode = 0x1f0
v_add_f16 v6, v0, v0 mul:2
; expect: v6 = [0.75h, -0.0h, -6.0h]

; A fused multiply-add keeps the last digits of the product.
; given: v0 = 1.0h + 1, v1 = -1.0h + 2, mode = 0x3f0
v_fma_f16 v6, v0, v0, v1
; expect: v6 = 16
; Any other rounds the product first, and flushes denormals whatever MODE says.
; given: v0 = [1.0h + 1, 2.0h, 0x200, 0x400], v1 = [1.0h + 1, 3.0h, 4.0h, 0.5h]
; given: v4 = [-1.0h + 2, 1.0h, 0.0h, 0.0h], v6 = [-1.0h + 2, 1.0h, 0.0h, 0.0h]
v_mac_f16 v6, v0, v1
; expect: v6 = [0.0h, 7.0h, 0.0h, 0.0h]
v_mad_f16 v8, v0, v1, v4
; expect: v8 = [0.0h, 7.0h, 0.0h, 0.0h]
; given: v0 = [2.0h, -1.0h], v1 = 3.0h
v_madmk_f16 v6, v0, 0x4900, v1
; expect: v6 = [23.0h, -7.0h]
v_madak_f16 v6, v0, v1, 0x4900
; expect: v6 = [16.0h, 7.0h]

; Powers of two, their logarithms, and angles in turns.
; given: v0 = [3.0h, -2.0h, -0.0h, -infh, infh, nanh, 128.0h, -127.0h]
v_exp_f16 v6, v0
; expect: v6 = [8.0h, 0.25h, 1.0h, 0.0h, infh, nanh, infh, 0.0h]
; given: v0 = [8.0h, 0.25h, 1.0h, 0.0h, -0.0h, -1.0h, infh, nanh]
v_log_f16 v6, v0
; expect: v6 = [3.0h, -2.0h, 0.0h, -infh, -infh, nanh, infh, nanh]
; given: v0 = [0.0h, -0.0h, 0.25h, -0.25h, 1.75h, infh, nanh, 0x7bff]
v_sin_f16 v6, v0
; expect: v6 = [0.0h, -0.0h, 1.0h, -1.0h, -1.0h, nanh, nanh, 0.0h]
; given: v0 = [0.0h, -0.0h, 0.5h, -1.5h, 2.0h, -infh, nanh, 0x7bff]
v_cos_f16 v6, v0
; expect: v6 = [1.0h, 1.0h, -1.0h, -1.0h, 1.0h, nanh, nanh, 1.0h]

; The high half of a source is ignored, and that of the result is cleared.
; given: v0 = 0x12340000 + 1.5h, v1 = 0xffff0000 + 2.0h, v2 = -1
v_mul_f16 v2, v0, v1
; expect: v2 = 3.0h

; Ties go to the even half.
; given: v0 = [2048.0h, 2050.0h, 65504.0h], v1 = [1.0h, 1.0h, 16.0h]
v_add_f16 v2, v0, v1
; expect: v2 = [2048.0h, 2052.0h, infh]

; Unlike those of singles, the special functions take and give denormals.
; given: v0 = [0x100, 0x200, 16384.0h]
v_sqrt_f16 v1, v0
; expect: v1 = [0.00390625h, 0x1da8, 128.0h]
v_log_f16 v1, v0
; expect: v1 = [-16.0h, -15.0h, 14.0h]
; given: v0 = [-24.0h, -15.0h]
v_exp_f16 v1, v0
; expect: v1 = [1, 0x200]
