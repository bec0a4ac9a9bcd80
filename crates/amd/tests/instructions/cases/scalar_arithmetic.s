; Scalar sums, products, minima and selects, with the SCC of each.
; arch: gfx803

; Unsigned sums carry and borrow.
; given: s0 = 0, s1 = 1, s2 = 5, s3 = 2147483647, s4 = 0x80000000, s5 = -1
s_add_u32 s8, s5, s1
; expect: s8 = 0, scc = 1
s_add_u32 s8, s3, s1
; expect: s8 = 0x80000000, scc = 0
s_add_u32 s8, s5, s5
; expect: s8 = -2, scc = 1
s_sub_u32 s8, s2, s2
; expect: s8 = 0, scc = 0
s_sub_u32 s8, s0, s1
; expect: s8 = -1, scc = 1
s_sub_u32 s8, s4, s1
; expect: s8 = 2147483647, scc = 0
; given: scc = 1
s_addc_u32 s8, s5, s0
; expect: s8 = 0, scc = 1
; given: scc = 0
s_addc_u32 s8, s5, s0
; expect: s8 = -1, scc = 0
; given: scc = 1
s_addc_u32 s8, s2, s1
; expect: s8 = 7, scc = 0
; given: scc = 1
s_addc_u32 s8, s5, s5
; expect: s8 = -1, scc = 1
; given: scc = 0
s_addc_u32 s8, s5, s2
; expect: s8 = 4, scc = 1
; given: scc = 1
s_subb_u32 s8, s2, s2
; expect: s8 = -1, scc = 1
; given: scc = 0
s_subb_u32 s8, s2, s2
; expect: s8 = 0, scc = 0
; given: scc = 1
s_subb_u32 s8, s2, s1
; expect: s8 = 3, scc = 0
; given: scc = 1
s_subb_u32 s8, s0, s5
; expect: s8 = 0, scc = 1
; given: scc = 0
s_subb_u32 s8, s1, s2
; expect: s8 = -4, scc = 1

; Signed sums overflow.
; given: s0 = 0, s1 = 1, s2 = 5, s3 = 2147483647, s4 = 0x80000000, s5 = -1
s_add_i32 s8, s3, s1
; expect: s8 = 0x80000000, scc = 1
s_add_i32 s8, s5, s1
; expect: s8 = 0, scc = 0
s_add_i32 s8, s4, s5
; expect: s8 = 2147483647, scc = 1
s_add_i32 s8, s4, s3
; expect: s8 = -1, scc = 0
s_sub_i32 s8, s4, s1
; expect: s8 = 2147483647, scc = 1
s_sub_i32 s8, s0, s1
; expect: s8 = -1, scc = 0
s_sub_i32 s8, s0, s4
; expect: s8 = 0x80000000, scc = 1
s_sub_i32 s8, s5, s4
; expect: s8 = 2147483647, scc = 0
s_addk_i32 s3, 0x1
; expect: s3 = 0x80000000, scc = 1
s_addk_i32 s2, 0xfffa
; expect: s2 = -1, scc = 0
s_addk_i32 s4, 0xffff
; expect: s4 = 2147483647, scc = 1
s_addk_i32 s5, 0x7fff
; expect: s5 = 32766, scc = 0

; Products leave SCC alone.
; given: s0 = 0, s1 = 1, s2 = 5, s3 = 2147483647, s4 = 0x80000000, s5 = -1
; given: scc = 0
s_mul_i32 s8, s2, s5
; expect: s8 = -5, scc = 0
; given: scc = 1
s_mul_i32 s8, s3, s3
; expect: s8 = 1, scc = 1
; given: scc = 0
s_mul_i32 s8, s4, s2
; expect: s8 = 0x80000000, scc = 0
s_mulk_i32 s2, 0xfffd
; expect: s2 = -15, scc = 0
s_mulk_i32 s3, 0x7fff
; expect: s3 = 2147450881, scc = 0

; SCC says whether the first source won outright.
; given: s0 = 0, s1 = 1, s2 = 5, s3 = 2147483647, s4 = 0x80000000, s5 = -1
s_min_i32 s8, s5, s1
; expect: s8 = -1, scc = 1
s_min_i32 s8, s1, s5
; expect: s8 = -1, scc = 0
s_min_i32 s8, s2, s2
; expect: s8 = 5, scc = 0
s_min_u32 s8, s5, s1
; expect: s8 = 1, scc = 0
s_min_u32 s8, s1, s5
; expect: s8 = 1, scc = 1
s_min_u32 s8, s2, s2
; expect: s8 = 5, scc = 0
s_max_i32 s8, s5, s1
; expect: s8 = 1, scc = 0
s_max_i32 s8, s1, s5
; expect: s8 = 1, scc = 1
s_max_i32 s8, s2, s2
; expect: s8 = 5, scc = 0
s_max_u32 s8, s5, s1
; expect: s8 = -1, scc = 1
s_max_u32 s8, s1, s5
; expect: s8 = -1, scc = 0
s_max_u32 s8, s2, s2
; expect: s8 = 5, scc = 0

; A magnitude that does not fit stays negative.
; given: s0 = 0, s1 = 1, s2 = 5, s3 = 2147483647, s4 = 0x80000000, s5 = -1
s_absdiff_i32 s8, s1, s2
; expect: s8 = 4, scc = 1
s_absdiff_i32 s8, s2, s2
; expect: s8 = 0, scc = 0
s_absdiff_i32 s8, s4, s0
; expect: s8 = 0x80000000, scc = 1
s_absdiff_i32 s8, s4, s1
; expect: s8 = 2147483647, scc = 1
s_absdiff_i32 s8, s4, s5
; expect: s8 = 2147483647, scc = 1
s_abs_i32 s8, s5
; expect: s8 = 1, scc = 1
s_abs_i32 s8, s0
; expect: s8 = 0, scc = 0
s_abs_i32 s8, s2
; expect: s8 = 5, scc = 1
s_abs_i32 s8, s4
; expect: s8 = 0x80000000, scc = 1

; Moves and selects with SCC clear, which they keep.
; given: s[0:3] = [1, 2, 3, 4], s[4:7] = [4 of 9], scc = 0
s_cmov_b32 s4, s0
s_cmovk_i32 s5, 0x8000
s_cmov_b64 s[6:7], s[2:3]
; expect: s[4:7] = [4 of 9]
s_cselect_b32 s8, s0, s1
s_movk_i32 s9, 0xfffe
s_cselect_b64 s[10:11], s[0:1], s[2:3]
; expect: s[8:11] = [2, -2, 3, 4]
s_mov_b32 s12, s3
s_movk_i32 s13, 0x7fff
s_mov_b64 s[14:15], s[0:1]
; expect: s[12:15] = [4, 0x7fff, 1, 2], scc = 0

; Moves and selects with SCC set, which they keep.
; given: s[0:3] = [1, 2, 3, 4], s[4:7] = [4 of 9], scc = 1
s_cmov_b32 s4, s0
s_cmovk_i32 s5, 0x8000
s_cmov_b64 s[6:7], s[2:3]
; expect: s[4:7] = [1, 0xffff8000, 3, 4]
s_cselect_b32 s8, s0, s1
s_movk_i32 s9, 0xfffe
s_cselect_b64 s[10:11], s[0:1], s[2:3]
; expect: s[8:11] = [1, -2, 1, 2]
s_mov_b32 s12, s3
s_movk_i32 s13, 0x7fff
s_mov_b64 s[14:15], s[0:1]
; expect: s[12:15] = [4, 0x7fff, 1, 2], scc = 1
