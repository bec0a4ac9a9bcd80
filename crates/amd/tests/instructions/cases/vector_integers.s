; Vector integer arithmetic. A list gives the lanes, and repeats.
; arch: gfx803

; Sums write their carries. With clamp they saturate.
; given: v0 = [-1, 5, 0, 2147483647], v1 = [1, 5, -1, 2]
v_add_u32 v8, s[2:3], v0, v1
; expect: v8 = [0, 10, -1, 0x80000001], s[2:3] = 1229782938247303441
v_sub_u32 v8, s[2:3], v0, v1
; expect: v8 = [-2, 0, 1, 2147483645], s[2:3] = 4919131752989213764
v_subrev_u32 v8, s[2:3], v0, v1
; expect: v8 = [2, 0, -1, 0x80000003], s[2:3] = 0x9999999999999999
v_add_u32 v8, s[2:3], v0, v1 clamp
; expect: v8 = [-1, 10, -1, 0x80000001], s[2:3] = 1229782938247303441
v_sub_u32 v8, s[2:3], v0, v1 clamp
; expect: v8 = [-2, 0, 0, 2147483645], s[2:3] = 4919131752989213764

; With a carry of 0 coming in.
; given: s[0:1] = 0
; given: v0 = [-1, 5, 0, 2147483647], v1 = [1, 5, -1, 2]
v_addc_u32 v8, s[2:3], v0, v1, s[0:1]
; expect: v8 = [0, 10, -1, 0x80000001], s[2:3] = 1229782938247303441
v_subb_u32 v8, s[2:3], v0, v1, s[0:1]
; expect: v8 = [-2, 0, 1, 2147483645], s[2:3] = 4919131752989213764
v_subbrev_u32 v8, s[2:3], v0, v1, s[0:1]
; expect: v8 = [2, 0, -1, 0x80000003], s[2:3] = 0x9999999999999999
v_addc_u32 v8, s[2:3], v0, v1, s[0:1] clamp
; expect: v8 = [-1, 10, -1, 0x80000001], s[2:3] = 1229782938247303441
v_subb_u32 v8, s[2:3], v0, v1, s[0:1] clamp
; expect: v8 = [-2, 0, 0, 2147483645], s[2:3] = 4919131752989213764

; With a carry of 1 coming in.
; given: s[0:1] = -1
; given: v0 = [-1, 5, 0, 2147483647], v1 = [1, 5, -1, 2]
v_addc_u32 v8, s[2:3], v0, v1, s[0:1]
; expect: v8 = [1, 11, 0, 0x80000002], s[2:3] = 6148914691236517205
v_subb_u32 v8, s[2:3], v0, v1, s[0:1]
; expect: v8 = [-3, -1, 0, 2147483644], s[2:3] = 7378697629483820646
v_subbrev_u32 v8, s[2:3], v0, v1, s[0:1]
; expect: v8 = [1, -1, -2, 0x80000002], s[2:3] = 0xbbbbbbbbbbbbbbbb
v_addc_u32 v8, s[2:3], v0, v1, s[0:1] clamp
; expect: v8 = [-1, 11, -1, 0x80000002], s[2:3] = 6148914691236517205
v_subb_u32 v8, s[2:3], v0, v1, s[0:1] clamp
; expect: v8 = [-3, 0, 0, 2147483644], s[2:3] = 7378697629483820646

; A sum of 64 bits goes through VCC, whose lanes that do not run become zero.
; given: v[0:1] = [16 of 0x1ffffffff, 16 of 5], v[2:3] = 0x200000001, v[4:5] = 7, vcc = -1
; given: exec = 0xffffffff
v_add_u32 v4, vcc, v0, v2
; expect: vcc = 0xffff
v_addc_u32 v5, vcc, v1, v3, vcc
; expect: v[4:5] = [16 of 0x400000000, 16 of 0x200000006, 32 of 7], vcc = 0

; Products. Those of 24 bits ignore the top byte.
; given: v0 = [3, -2, 310378496, 2147483647], v1 = [5, 7, 880803839, 0x80800001]
; given: v2 = [10, -1, 4, 1879048192]
v_mul_lo_u32 v8, v0, v1
; expect: v8 = [15, -14, 0xed800000, 0xff7fffff]
v_mul_hi_u32 v8, v0, v1
; expect: v8 = [0, 6, 63651839, 1077936127]
v_mul_hi_i32 v8, v0, v1
; expect: v8 = [0, -1, 63651839, 0xc0400000]
v_mul_i32_i24 v8, v0, v1
; expect: v8 = [15, -14, 8388608, 8388607]
v_mul_u32_u24 v8, v0, v1
; expect: v8 = [15, 117440498, 0xff800000, 8388607]
v_mul_hi_i32_i24 v8, v0, v1
; expect: v8 = [0, -1, 0xffffc000, 0]
v_mul_hi_u32_u24 v8, v0, v1
; expect: v8 = [0, 0, 16383, 32768]
v_mad_i32_i24 v8, v0, v1, v2
; expect: v8 = [25, -15, 8388612, 1887436799]
v_mad_u32_u24 v8, v0, v1, v2
; expect: v8 = [25, 117440497, 0xff800004, 1887436799]
v_mul_i32_i24 v8, v0, v1 clamp
; expect: v8 = [15, -14, 0x80000000, 8388607]
v_mul_u32_u24 v8, v0, v1 clamp
; expect: v8 = [15, 117440498, -1, -1]
v_mad_i32_i24 v8, v0, v1, v2 clamp
; expect: v8 = [25, -15, 0x80000000, 1887436799]
v_mad_u32_u24 v8, v0, v1, v2 clamp
; expect: v8 = [25, -1, -1, -1]

; The carry of a wide multiply-add is the 65th bit of the sum.
; given: v0 = [3, -1, 2147483647, 0x80000000], v2 = [5, -1, 2147483647, 2]
; given: v[4:5] = [4294967296, -1, 9223372036854775807, 0x8000000000000000]
v_mad_u64_u32 v[8:9], s[2:3], v0, v2, v[4:5]
; expect: v[8:9] = [4294967311, 0xfffffffe00000000, 0xbfffffff00000000, 0x8000000100000000]
; expect: s[2:3] = 2459565876494606882
v_mad_i64_i32 v[8:9], s[2:3], v0, v2, v[4:5]
; expect: v[8:9] = [4294967311, 0, 0xbfffffff00000000, 9223372032559808512]
; expect: s[2:3] = 0x8888888888888888
v_mad_u64_u32 v[8:9], s[2:3], v0, v2, v[4:5] clamp
; expect: v[8:9] = [4294967311, -1, 0xbfffffff00000000, 0x8000000100000000]
; expect: s[2:3] = 2459565876494606882
v_mad_i64_i32 v[8:9], s[2:3], v0, v2, v[4:5] clamp
; expect: v[8:9] = [4294967311, 0, 9223372036854775807, 0x8000000000000000]
; expect: s[2:3] = 0x8888888888888888

; Every order of three numbers, and a tie.
; given: v0 = [-1, -1, 2, 2, 3, 3, 4], v1 = [2, 3, -1, 3, -1, 2, 4], v2 = [3, 2, 3, -1, 2, -1, 1]
v_min_i32 v8, v0, v1
; expect: v8 = [-1, -1, -1, 2, -1, 2, 4]
v_max_i32 v8, v0, v1
; expect: v8 = [2, 3, 2, 3, 3, 3, 4]
v_min3_i32 v8, v0, v1, v2
; expect: v8 = [-1, -1, -1, -1, -1, -1, 1]
v_max3_i32 v8, v0, v1, v2
; expect: v8 = [3, 3, 3, 3, 3, 3, 4]
v_med3_i32 v8, v0, v1, v2
; expect: v8 = [2, 2, 2, 2, 2, 2, 4]
v_min_u32 v8, v0, v1
; expect: v8 = [2, 3, 2, 2, 3, 2, 4]
v_max_u32 v8, v0, v1
; expect: v8 = [-1, -1, -1, 3, -1, 3, 4]
v_min3_u32 v8, v0, v1, v2
; expect: v8 = [2, 2, 2, 2, 2, 2, 1]
v_max3_u32 v8, v0, v1, v2
; expect: v8 = [-1, -1, -1, -1, -1, -1, 4]
v_med3_u32 v8, v0, v1, v2
; expect: v8 = [3, 3, 3, 3, 3, 3, 4]

; Operations of 16 bits ignore the high halves of their sources, and clear that of the result.
; given: v0 = [65539, 65535, 32767, 0xabcd0014], v1 = [131077, 2, 32768, 33825]
; given: v2 = [1, 32767, 65535, 196610]
v_add_u16 v8, v0, v1
; expect: v8 = [8, 1, 65535, 33845]
v_sub_u16 v8, v0, v1
; expect: v8 = [65534, 65533, 65535, 31731]
v_subrev_u16 v8, v0, v1
; expect: v8 = [2, 3, 1, 33805]
v_add_u16 v8, v0, v1 clamp
; expect: v8 = [8, 65535, 65535, 33845]
v_sub_u16 v8, v0, v1 clamp
; expect: v8 = [0, 65533, 0, 0]
v_mul_lo_u16 v8, v0, v1
; expect: v8 = [15, 65534, 32768, 21140]
v_mad_u16 v8, v0, v1, v2
; expect: v8 = [16, 32765, 32767, 21142]
v_mad_i16 v8, v0, v1, v2
; expect: v8 = [16, 32765, 32767, 21142]
v_mad_u16 v8, v0, v1, v2 clamp
; expect: v8 = [16, 65535, 65535, 65535]
v_mad_i16 v8, v0, v1, v2 clamp
; expect: v8 = [16, 32765, 32768, 32768]
v_min_u16 v8, v0, v1
; expect: v8 = [3, 2, 32767, 20]
v_max_u16 v8, v0, v1
; expect: v8 = [5, 65535, 32768, 33825]
v_min_i16 v8, v0, v1
; expect: v8 = [3, 65535, 32768, 33825]
v_max_i16 v8, v0, v1
; expect: v8 = [5, 2, 32767, 20]
v_lshlrev_b16 v8, v0, v1
; expect: v8 = [40, 0, 0, 16912]
v_lshrrev_b16 v8, v0, v1
; expect: v8 = [0, 0, 1, 2114]
v_ashrrev_i16 v8, v0, v1
; expect: v8 = [0, 0, 65535, 63554]

; Packing saturates.
; given: v0 = [1, 65536, -1, 0xffff63c0], v1 = [2, 65535, 32768, 7]
v_cvt_pk_u16_u32 v8, v0, v1
; expect: v8 = [131073, -1, 0x8000ffff, 524287]
v_cvt_pk_i16_i32 v8, v0, v1
; expect: v8 = [131073, 2147450879, 2147483647, 491520]

; Distances and averages of the parts of words.
; given: v0 = [16909060, 0xff00ff00, 128], v1 = [67109377, 16712191, -1], v2 = [100, -2, 16777473]
v_sad_u8 v8, v0, v1, v2
; expect: v8 = [109, 1017, 16778365]
v_sad_u8 v8, v0, v1, v2 clamp
; expect: v8 = [109, -1, 16778365]
v_sad_hi_u8 v8, v0, v1, v2
; expect: v8 = [589924, 66781182, 75235585]
v_sad_u16 v8, v0, v1, v2
; expect: v8 = [1125, 129792, 16908415]
v_sad_u32 v8, v0, v1, v2
; expect: v8 = [50200417, 0xfe01fcff, 16777344]
v_msad_u8 v8, v0, v1, v2
; expect: v8 = [107, 762, 16778365]
v_lerp_u8 v8, v0, v1, v2
; expect: v8 = [33620482, 0x8080807f, 0x807f80c0]

; Four distances, to a window that slides.
; given: v[0:1] = [0x8070605040302010, 71777214294589695], v2 = [1073754128, 33488899]
; given: v[4:5] = [1125912791875585, 0xfff0000000001000]
v_qsad_pk_u16_u8 v[8:9], v[0:1], v2, v[4:5]
; expect: v[8:9] = [64176994776121409, 211388794186699005]
v_mqsad_pk_u16_u8 v[8:9], v[0:1], v2, v[4:5]
; expect: v[8:9] = [37155053410320401, 139612675108770045]
; given: v12 = 1, v13 = 0x10000, v14 = 3, v15 = 0x7fffffff
v_mqsad_u32_u8 v[8:11], v[0:1], v2, v[12:15]
; expect: v8 = [17, 254], v9 = [65568, 66048], v10 = [83, 256], v11 = [0x8000007f, 0x800001ff]
