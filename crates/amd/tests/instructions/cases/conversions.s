; Conversions. MODE starts as 0x3c0: to nearest, IEEE, and only singles flushed.
; arch: gfx803

; Floats become integers toward zero. They saturate, and NaN gives zero.
; given: v0 = [2.75, -2.75, 3e9, -3e9, 5e9, inf, nan]
; given: v[2:3] = [2.75, -2.75, 3e9, -3e9, 5e9, inf, nan]
v_cvt_i32_f32 v4, v0
v_cvt_i32_f64 v5, v[2:3]
; expect: v4 = [2, -2, 0x7fffffff, 0x80000000, 0x7fffffff, 0x7fffffff, 0]
; expect: v5 = [2, -2, 0x7fffffff, 0x80000000, 0x7fffffff, 0x7fffffff, 0]
v_cvt_u32_f32 v4, v0
v_cvt_u32_f64 v5, v[2:3]
; expect: v4 = [2, 0, 3000000000, 0, -1, -1, 0], v5 = [2, 0, 3000000000, 0, -1, -1, 0]
; given: v0 = [2.75h, -2.75h, 40000.0h, -40000.0h, infh, nanh]
v_cvt_i16_f16 v4, v0
v_cvt_u16_f16 v5, v0
; expect: v4 = [2, 0xfffe, 0x7fff, 0x8000, 0x7fff, 0], v5 = [2, 0, 40000, 0, 0xffff, 0]

; Downward, and to the nearest with ties upward.
; given: v0 = [2.5, -2.5, -0.25, 0.49999997, 3e9, -inf, nan, 0xffc00000]
v_cvt_flr_i32_f32 v1, v0
; expect: v1 = [2, -3, -1, 0, 0x7fffffff, 0x80000000, 0x7fffffff, 0x80000000]
v_cvt_rpi_i32_f32 v1, v0
; expect: v1 = [3, -2, 0, 0, 0x7fffffff, 0x80000000, 0x7fffffff, 0x80000000]

; Integers become floats in MODE's direction.
; given: v0 = [0, 16777217, 16777219, -16777219, -1]
v_cvt_f32_i32 v1, v0
; expect: v1 = [0.0, 16777216.0, 16777220.0, -16777220.0, -1.0]
v_cvt_f32_u32 v1, v0
; expect: v1 = [0.0, 16777216.0, 16777220.0, 4278190080.0, 4294967296.0]
v_cvt_f64_i32 v[2:3], v0
; expect: v[2:3] = [0.0, 16777217.0, 16777219.0, -16777219.0, -1.0]
v_cvt_f64_u32 v[2:3], v0
; expect: v[2:3] = [0.0, 16777217.0, 16777219.0, 4278190077.0, 4294967295.0]
; given: mode = 0x3c3
v_cvt_f32_i32 v1, v0
; expect: v1 = [0.0, 16777216.0, 16777218.0, -16777218.0, -1.0]
; given: mode = 0x3c1
v_cvt_f32_u32 v1, v0
; expect: v1 = [0.0, 16777218.0, 16777220.0, 4278190080.0, 4294967296.0]

; given: v0 = [0x10003, 2049, 2051, 0xffff]
v_cvt_f16_u16 v1, v0
; expect: v1 = [3.0h, 2048.0h, 2052.0h, infh]
v_cvt_f16_i16 v1, v0
; expect: v1 = [3.0h, 2048.0h, 2052.0h, -1.0h]
; given: mode = 0x3cc
v_cvt_f16_u16 v1, v0
; expect: v1 = [3.0h, 2048.0h, 2050.0h, 65504.0h]

; Bytes, and a signed nibble in sixteenths.
; given: v0 = [0xff800307, 0x01020318]
v_cvt_f32_ubyte0 v1, v0
v_cvt_f32_ubyte1 v2, v0
v_cvt_f32_ubyte2 v3, v0
v_cvt_f32_ubyte3 v4, v0
v_cvt_off_f32_i4 v5, v0
; expect: v1 = [7.0, 24.0], v2 = 3.0, v3 = [128.0, 2.0], v4 = [255.0, 1.0], v5 = [0.4375, -0.5]

; Between singles and doubles, the mode of singles rounds and flushes.
; given: v[0:1] = [0.1, -0.0, 1e39, 1e-40, nan], v2 = [1.5, -inf, nan, 0x400000]
v_cvt_f32_f64 v3, v[0:1]
v_cvt_f64_f32 v[4:5], v2
; expect: v3 = [0.1, -0.0, inf, 0.0, nan], v[4:5] = [1.5, -inf, nan, 0.0]
; given: mode = 0x3f3
v_cvt_f32_f64 v3, v[0:1]
v_cvt_f64_f32 v[4:5], v2
; expect: v3 = [0x3dcccccc, -0.0, 0x7f7fffff, 71362, nan]
; expect: v[4:5] = [1.5, -inf, nan, 0x3800000000000000]

; Between singles and halves, the mode of halves does.
; given: v0 = [1.5, -2049.0, 2051.0, 65520.0, 0x33800000, nan], v1 = [0xffff0000 + 1.5h, -infh, 1]
v_cvt_f16_f32 v2, v0
v_cvt_f32_f16 v3, v1
; expect: v2 = [1.5h, -2048.0h, 2052.0h, infh, 1, nanh], v3 = [1.5, -inf, 0x33800000]
; given: mode = 0x338
v_cvt_f16_f32 v2, v0
v_cvt_f32_f16 v3, v1
; expect: v2 = [1.5h, -2050.0h, 2050.0h, 65504.0h, 0, nanh], v3 = [1.5, -inf, 0.0]

; Two singles in one word.
; given: v0 = [2051.0, -1e6, inf], v1 = [1.0, -2.0, 0.0]
v_cvt_pkrtz_f16_f32 v2, v0, v1
; expect: v2 = [0x3c006801, 0xc000fbff, 0x7c00]
; given: v0 = [0.25, -2.0, nan], v1 = [1.0, -0.25, 3.0]
v_cvt_pknorm_i16_f32 v2, v0, v1
; expect: v2 = [0x7fff2000, 0xe0008001, 0x7fff0000]
v_cvt_pknorm_u16_f32 v2, v0, v1
; expect: v2 = [0xffff4000, 0, 0xffff0000]

; A single as one byte of a word.
; given: v0 = [2.5, 300.0, -1.0, 7.75, nan], v1 = [0, 1, 2, 7, 0], v2 = 0x11223344, v4 = 0x55667788
v_cvt_pk_u8_f32 v3, v0, v1, v2
; expect: v3 = [0x11223302, 0x1122ff44, 0x11003344, 0x08223344, 0x11223300]
v_cvt_pkaccum_u8_f32 v4, v0, v1
; expect: v4 = [0x55667702, 0x5566ff88, 0x55007788, 0x08667788, 0x55667700]
