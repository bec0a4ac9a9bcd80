; Every atomic operation on LDS, in four lanes that each have a number of their own.
; arch: gfx803

; Of 32 bits.
; given: m0 = -1, exec = 15, v0 = lane * 4
; given: v2 = [3, 5, 9, 5], v4 = [48, -2, 7, 16]
; given: lds[16] = [6, -2, 0, 5]
ds_add_u32 v0, v2 offset:16
; expect: lds[16] = [9, 3, 9, 10]
; given: lds[16] = [6, -2, 0, 5]
ds_sub_u32 v0, v2 offset:16
; expect: lds[16] = [3, -7, -9, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_rsub_u32 v0, v2 offset:16
; expect: lds[16] = [-3, 7, 9, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_inc_u32 v0, v2 offset:16
; expect: lds[16] = [0, 0, 1, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_dec_u32 v0, v2 offset:16
; expect: lds[16] = [3, 5, 9, 4]
; given: lds[16] = [6, -2, 0, 5]
ds_min_i32 v0, v2 offset:16
; expect: lds[16] = [3, -2, 0, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_max_i32 v0, v2 offset:16
; expect: lds[16] = [6, 5, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_min_u32 v0, v2 offset:16
; expect: lds[16] = [3, 5, 0, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_max_u32 v0, v2 offset:16
; expect: lds[16] = [6, -2, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_and_b32 v0, v2 offset:16
; expect: lds[16] = [2, 4, 0, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_or_b32 v0, v2 offset:16
; expect: lds[16] = [7, -1, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_xor_b32 v0, v2 offset:16
; expect: lds[16] = [5, -5, 9, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_mskor_b32 v0, v2, v4 offset:16
; expect: lds[16] = [52, -2, 7, 16]
; given: lds[16] = [6, -2, 0, 5]
ds_cmpst_b32 v0, v2, v4 offset:16
; expect: lds[16] = [6, -2, 0, 16]

; These also give the old value.
; given: m0 = -1, exec = 15, v0 = lane * 4
; given: v2 = [3, 5, 9, 5], v4 = [48, -2, 7, 16]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_add_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [9, 3, 9, 10], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_sub_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [3, -7, -9, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_rsub_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [-3, 7, 9, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_inc_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [0, 0, 1, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_dec_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [3, 5, 9, 4], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_min_rtn_i32 v6, v0, v2 offset:16
; expect: lds[16] = [3, -2, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_max_rtn_i32 v6, v0, v2 offset:16
; expect: lds[16] = [6, 5, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_min_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [3, 5, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_max_rtn_u32 v6, v0, v2 offset:16
; expect: lds[16] = [6, -2, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_and_rtn_b32 v6, v0, v2 offset:16
; expect: lds[16] = [2, 4, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_or_rtn_b32 v6, v0, v2 offset:16
; expect: lds[16] = [7, -1, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_xor_rtn_b32 v6, v0, v2 offset:16
; expect: lds[16] = [5, -5, 9, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_mskor_rtn_b32 v6, v0, v2, v4 offset:16
; expect: lds[16] = [52, -2, 7, 16], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_wrxchg_rtn_b32 v6, v0, v2 offset:16
; expect: lds[16] = [3, 5, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_cmpst_rtn_b32 v6, v0, v2, v4 offset:16
; expect: lds[16] = [6, -2, 0, 16], v6 = [6, -2, 0, 5, 60 of 1]
; given: lds[16] = [6, -2, 0, 5], v6 = 1
ds_wrap_rtn_b32 v6, v0, v2, v4 offset:16
; expect: lds[16] = [3, -7, 7, 0], v6 = [6, -2, 0, 5, 60 of 1]

; These take their operand from LDS, at a distance in words.
; given: m0 = -1, exec = 15, v0 = lane * 4 + 16
; given: lds[64] = [3, 5, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_add_src2_u32 v0 offset:12
; expect: lds[16] = [9, 3, 9, 10]
; given: lds[16] = [6, -2, 0, 5]
ds_sub_src2_u32 v0 offset:12
; expect: lds[16] = [3, -7, -9, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_rsub_src2_u32 v0 offset:12
; expect: lds[16] = [-3, 7, 9, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_inc_src2_u32 v0 offset:12
; expect: lds[16] = [0, 0, 1, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_dec_src2_u32 v0 offset:12
; expect: lds[16] = [3, 5, 9, 4]
; given: lds[16] = [6, -2, 0, 5]
ds_min_src2_i32 v0 offset:12
; expect: lds[16] = [3, -2, 0, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_max_src2_i32 v0 offset:12
; expect: lds[16] = [6, 5, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_min_src2_u32 v0 offset:12
; expect: lds[16] = [3, 5, 0, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_max_src2_u32 v0 offset:12
; expect: lds[16] = [6, -2, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_and_src2_b32 v0 offset:12
; expect: lds[16] = [2, 4, 0, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_or_src2_b32 v0 offset:12
; expect: lds[16] = [7, -1, 9, 5]
; given: lds[16] = [6, -2, 0, 5]
ds_xor_src2_b32 v0 offset:12
; expect: lds[16] = [5, -5, 9, 0]
; given: lds[16] = [6, -2, 0, 5]
ds_write_src2_b32 v0 offset:12
; expect: lds[16] = [3, 5, 9, 5]

; Floats of 32 bits. A number wins over a NaN, and the two zeros are equal.
; given: m0 = -1, exec = 15, v0 = lane * 4, v2 = [2.5, -3.0, 1.0, 0.0], v4 = 7.0
; given: lds[48] = [2.5, -3.0, 1.0, 0.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_cmpst_f32 v0, v2, v4
; expect: lds[0] = [1.5, -2.0, nan, 7.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_min_f32 v0, v2
; expect: lds[0] = [1.5, -3.0, 1.0, -0.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_max_f32 v0, v2
; expect: lds[0] = [2.5, -2.0, 1.0, 0.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_add_f32 v0, v2
; expect: lds[0] = [4.0, -5.0, nan, 0.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0], v6 = 1
ds_cmpst_rtn_f32 v6, v0, v2, v4
; expect: lds[0] = [1.5, -2.0, nan, 7.0], v6 = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds[0] = [1.5, -2.0, nan, -0.0], v6 = 1
ds_min_rtn_f32 v6, v0, v2
; expect: lds[0] = [1.5, -3.0, 1.0, -0.0], v6 = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds[0] = [1.5, -2.0, nan, -0.0], v6 = 1
ds_max_rtn_f32 v6, v0, v2
; expect: lds[0] = [2.5, -2.0, 1.0, 0.0], v6 = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds[0] = [1.5, -2.0, nan, -0.0], v6 = 1
ds_add_rtn_f32 v6, v0, v2
; expect: lds[0] = [4.0, -5.0, nan, 0.0], v6 = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_min_src2_f32 v0 offset:12
; expect: lds[0] = [1.5, -3.0, 1.0, -0.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_max_src2_f32 v0 offset:12
; expect: lds[0] = [2.5, -2.0, 1.0, 0.0]
; given: lds[0] = [1.5, -2.0, nan, -0.0]
ds_add_src2_f32 v0 offset:12
; expect: lds[0] = [4.0, -5.0, nan, 0.0]

; Of 64 bits.
; given: m0 = -1, exec = 15, v0 = lane * 8
; given: v[2:3] = [4294967299, 5, 9, 21474836485], v[4:5] = [8589934591, -2, 7, 16]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_add_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [8589934594, 3, 9, 42949672970]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_sub_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [-4, -7, -9, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_rsub_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [4, 7, 9, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_inc_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [4294967296, 0, 1, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_dec_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [4294967294, 5, 9, 21474836484]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_min_i64 v0, v[2:3] offset:16
; expect: lds64[16] = [4294967295, -2, 0, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_max_i64 v0, v[2:3] offset:16
; expect: lds64[16] = [4294967299, 5, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_min_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [4294967295, 5, 0, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_max_u64 v0, v[2:3] offset:16
; expect: lds64[16] = [4294967299, -2, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_and_b64 v0, v[2:3] offset:16
; expect: lds64[16] = [3, 4, 0, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_or_b64 v0, v[2:3] offset:16
; expect: lds64[16] = [8589934591, -1, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_xor_b64 v0, v[2:3] offset:16
; expect: lds64[16] = [8589934588, -5, 9, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_mskor_b64 v0, v[2:3], v[4:5] offset:16
; expect: lds64[16] = [8589934591, -2, 7, 16]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_cmpst_b64 v0, v[2:3], v[4:5] offset:16
; expect: lds64[16] = [4294967295, -2, 0, 16]

; These also give the old value.
; given: m0 = -1, exec = 15, v0 = lane * 8
; given: v[2:3] = [4294967299, 5, 9, 21474836485], v[4:5] = [8589934591, -2, 7, 16]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_add_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [8589934594, 3, 9, 42949672970]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_sub_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [-4, -7, -9, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_rsub_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4, 7, 9, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_inc_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967296, 0, 1, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_dec_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967294, 5, 9, 21474836484]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_min_rtn_i64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967295, -2, 0, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_max_rtn_i64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967299, 5, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_min_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967295, 5, 0, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_max_rtn_u64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967299, -2, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_and_rtn_b64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [3, 4, 0, 21474836485], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_or_rtn_b64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [8589934591, -1, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_xor_rtn_b64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [8589934588, -5, 9, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_mskor_rtn_b64 v[6:7], v0, v[2:3], v[4:5] offset:16
; expect: lds64[16] = [8589934591, -2, 7, 16], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_wrxchg_rtn_b64 v[6:7], v0, v[2:3] offset:16
; expect: lds64[16] = [4294967299, 5, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: lds64[16] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
ds_cmpst_rtn_b64 v[6:7], v0, v[2:3], v[4:5] offset:16
; expect: lds64[16] = [4294967295, -2, 0, 16], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]

; These take their operand from LDS, at a distance in words.
; given: m0 = -1, exec = 15, v0 = lane * 8 + 16
; given: lds64[64] = [4294967299, 5, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_add_src2_u64 v0 offset:12
; expect: lds64[16] = [8589934594, 3, 9, 42949672970]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_sub_src2_u64 v0 offset:12
; expect: lds64[16] = [-4, -7, -9, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_rsub_src2_u64 v0 offset:12
; expect: lds64[16] = [4, 7, 9, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_inc_src2_u64 v0 offset:12
; expect: lds64[16] = [4294967296, 0, 1, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_dec_src2_u64 v0 offset:12
; expect: lds64[16] = [4294967294, 5, 9, 21474836484]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_min_src2_i64 v0 offset:12
; expect: lds64[16] = [4294967295, -2, 0, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_max_src2_i64 v0 offset:12
; expect: lds64[16] = [4294967299, 5, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_min_src2_u64 v0 offset:12
; expect: lds64[16] = [4294967295, 5, 0, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_max_src2_u64 v0 offset:12
; expect: lds64[16] = [4294967299, -2, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_and_src2_b64 v0 offset:12
; expect: lds64[16] = [3, 4, 0, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_or_src2_b64 v0 offset:12
; expect: lds64[16] = [8589934591, -1, 9, 21474836485]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_xor_src2_b64 v0 offset:12
; expect: lds64[16] = [8589934588, -5, 9, 0]
; given: lds64[16] = [4294967295, -2, 0, 21474836485]
ds_write_src2_b64 v0 offset:12
; expect: lds64[16] = [4294967299, 5, 9, 21474836485]

; Floats of 64 bits. A number wins over a NaN, and the two zeros are equal.
; given: m0 = -1, exec = 15, v0 = lane * 8, v[2:3] = [2.5, -3.0, 1.0, 0.0], v[4:5] = 7.0
; given: lds64[48] = [2.5, -3.0, 1.0, 0.0]
; given: lds64[0] = [1.5, -2.0, nan, -0.0]
ds_cmpst_f64 v0, v[2:3], v[4:5]
; expect: lds64[0] = [1.5, -2.0, nan, 7.0]
; given: lds64[0] = [1.5, -2.0, nan, -0.0]
ds_min_f64 v0, v[2:3]
; expect: lds64[0] = [1.5, -3.0, 1.0, -0.0]
; given: lds64[0] = [1.5, -2.0, nan, -0.0]
ds_max_f64 v0, v[2:3]
; expect: lds64[0] = [2.5, -2.0, 1.0, 0.0]
; given: lds64[0] = [1.5, -2.0, nan, -0.0], v[6:7] = 1
ds_cmpst_rtn_f64 v[6:7], v0, v[2:3], v[4:5]
; expect: lds64[0] = [1.5, -2.0, nan, 7.0], v[6:7] = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds64[0] = [1.5, -2.0, nan, -0.0], v[6:7] = 1
ds_min_rtn_f64 v[6:7], v0, v[2:3]
; expect: lds64[0] = [1.5, -3.0, 1.0, -0.0], v[6:7] = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds64[0] = [1.5, -2.0, nan, -0.0], v[6:7] = 1
ds_max_rtn_f64 v[6:7], v0, v[2:3]
; expect: lds64[0] = [2.5, -2.0, 1.0, 0.0], v[6:7] = [1.5, -2.0, nan, -0.0, 60 of 1]
; given: lds64[0] = [1.5, -2.0, nan, -0.0]
ds_min_src2_f64 v0 offset:12
; expect: lds64[0] = [1.5, -3.0, 1.0, -0.0]
; given: lds64[0] = [1.5, -2.0, nan, -0.0]
ds_max_src2_f64 v0 offset:12
; expect: lds64[0] = [2.5, -2.0, 1.0, 0.0]

; Lanes that share an address take turns, the lowest first.
; given: m0 = -1, v0 = 8, v1 = 2, lds[8] = 100
ds_add_rtn_u32 v2, v0, v1
; expect: v2 = lane * 2 + 100, lds[8] = 228

; The distance to a second operand is signed. With the top bit of the offset, the address has it.
; given: m0 = -1, exec = 1, lds[0] = [1, 2, 3, 4], v0 = 12, v1 = 0xfffc0008
ds_add_src2_u32 v0 offset:0x7ffe
ds_add_src2_u32 v1 offset:0x8000
; expect: lds[0] = [1, 2, 4, 6]

; Exchanges of two elements, whose offsets count elements or 64 of them.
; given: m0 = -1, exec = 1, v0 = 0, v[2:3] = 0x200000001, v[4:5] = 0x400000003
; given: lds[0] = [10, 11, 12, 13, 14, 15], lds[256] = 16, lds[512] = [17, 18], lds[1024] = [19, 20]
ds_wrxchg2_rtn_b32 v[6:7], v0, v2, v3 offset0:1 offset1:3
; expect: v6 = [11, 63 of 0], v7 = [13, 63 of 0], lds[0] = [10, 1, 12, 2]
ds_wrxchg2st64_rtn_b32 v[6:7], v0, v4, v5 offset0:1 offset1:2
; expect: v6 = [16, 63 of 0], v7 = [17, 63 of 0], lds[256] = 3, lds[512] = [4, 18]
ds_wrxchg2_rtn_b64 v[6:9], v0, v[2:3], v[4:5] offset0:2 offset1:0
; expect: v[6:7] = [0xf0000000e, 63 of 0], v[8:9] = [0x10000000a, 63 of 0]
; expect: lds[0] = [3, 4, 12, 2, 1, 2]
ds_wrxchg2st64_rtn_b64 v[6:9], v0, v[2:3], v[4:5] offset0:1 offset1:2
; expect: v[6:7] = [0x1200000004, 63 of 0], v[8:9] = [0x1400000013, 63 of 0]
; expect: lds[512] = [1, 2], lds[1024] = [3, 4]

; Only a word whose top bit is set is stored, and without that bit.
; given: m0 = -1, exec = 3, v0 = lane * 8, v2 = [0x80000005, 6], v3 = [7, 0x80000008]
; given: lds[0] = [1, 2, 3, 4]
ds_condxchg32_rtn_b64 v[4:5], v0, v[2:3]
; expect: lds[0] = [5, 2, 3, 8], v4 = [1, 3, 62 of 0], v5 = [2, 4, 62 of 0]

; A counter changes by the number of lanes that run, and they all get its old value.
; given: m0 = 8, exec = 0xff00, lds[12] = 100
ds_append v1 offset:4
; expect: v1 = [8 of 0, 8 of 100, 48 of 0], lds[12] = 108
; given: exec = 7
ds_consume v2 offset:4
; expect: v2 = [3 of 108, 61 of 0], lds[12] = 105
