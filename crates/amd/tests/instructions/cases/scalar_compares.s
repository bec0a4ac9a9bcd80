; Scalar comparisons, each on a smaller, an equal and a larger first operand.
; arch: gfx803

; given: s0 = -2, s1 = 3
s_cmp_eq_i32 s0, s1
; expect: scc = 0
s_cmp_eq_i32 s1, s1
; expect: scc = 1
s_cmp_eq_i32 s1, s0
; expect: scc = 0
s_cmp_lg_i32 s0, s1
; expect: scc = 1
s_cmp_lg_i32 s1, s1
; expect: scc = 0
s_cmp_lg_i32 s1, s0
; expect: scc = 1
s_cmp_gt_i32 s0, s1
; expect: scc = 0
s_cmp_gt_i32 s1, s1
; expect: scc = 0
s_cmp_gt_i32 s1, s0
; expect: scc = 1
s_cmp_ge_i32 s0, s1
; expect: scc = 0
s_cmp_ge_i32 s1, s1
; expect: scc = 1
s_cmp_ge_i32 s1, s0
; expect: scc = 1
s_cmp_lt_i32 s0, s1
; expect: scc = 1
s_cmp_lt_i32 s1, s1
; expect: scc = 0
s_cmp_lt_i32 s1, s0
; expect: scc = 0
s_cmp_le_i32 s0, s1
; expect: scc = 1
s_cmp_le_i32 s1, s1
; expect: scc = 1
s_cmp_le_i32 s1, s0
; expect: scc = 0

; The immediate is sign-extended.
; given: s0 = 0xffff8000, s1 = 32768, s2 = 0xffff7fff
s_cmpk_eq_i32 s0, 0x8000
; expect: scc = 1
s_cmpk_eq_i32 s1, 0x8000
; expect: scc = 0
s_cmpk_eq_i32 s2, 0x8000
; expect: scc = 0
s_cmpk_lg_i32 s0, 0x8000
; expect: scc = 0
s_cmpk_lg_i32 s1, 0x8000
; expect: scc = 1
s_cmpk_lg_i32 s2, 0x8000
; expect: scc = 1
s_cmpk_gt_i32 s0, 0x8000
; expect: scc = 0
s_cmpk_gt_i32 s1, 0x8000
; expect: scc = 1
s_cmpk_gt_i32 s2, 0x8000
; expect: scc = 0
s_cmpk_ge_i32 s0, 0x8000
; expect: scc = 1
s_cmpk_ge_i32 s1, 0x8000
; expect: scc = 1
s_cmpk_ge_i32 s2, 0x8000
; expect: scc = 0
s_cmpk_lt_i32 s0, 0x8000
; expect: scc = 0
s_cmpk_lt_i32 s1, 0x8000
; expect: scc = 0
s_cmpk_lt_i32 s2, 0x8000
; expect: scc = 1
s_cmpk_le_i32 s0, 0x8000
; expect: scc = 1
s_cmpk_le_i32 s1, 0x8000
; expect: scc = 0
s_cmpk_le_i32 s2, 0x8000
; expect: scc = 1

; given: s0 = -2, s1 = 3
s_cmp_eq_u32 s0, s1
; expect: scc = 0
s_cmp_eq_u32 s1, s1
; expect: scc = 1
s_cmp_eq_u32 s1, s0
; expect: scc = 0
s_cmp_lg_u32 s0, s1
; expect: scc = 1
s_cmp_lg_u32 s1, s1
; expect: scc = 0
s_cmp_lg_u32 s1, s0
; expect: scc = 1
s_cmp_gt_u32 s0, s1
; expect: scc = 1
s_cmp_gt_u32 s1, s1
; expect: scc = 0
s_cmp_gt_u32 s1, s0
; expect: scc = 0
s_cmp_ge_u32 s0, s1
; expect: scc = 1
s_cmp_ge_u32 s1, s1
; expect: scc = 1
s_cmp_ge_u32 s1, s0
; expect: scc = 0
s_cmp_lt_u32 s0, s1
; expect: scc = 0
s_cmp_lt_u32 s1, s1
; expect: scc = 0
s_cmp_lt_u32 s1, s0
; expect: scc = 1
s_cmp_le_u32 s0, s1
; expect: scc = 0
s_cmp_le_u32 s1, s1
; expect: scc = 1
s_cmp_le_u32 s1, s0
; expect: scc = 1

; The immediate is zero-extended.
; given: s0 = 0xffff8000, s1 = 32768, s2 = 32767
s_cmpk_eq_u32 s0, 0x8000
; expect: scc = 0
s_cmpk_eq_u32 s1, 0x8000
; expect: scc = 1
s_cmpk_eq_u32 s2, 0x8000
; expect: scc = 0
s_cmpk_lg_u32 s0, 0x8000
; expect: scc = 1
s_cmpk_lg_u32 s1, 0x8000
; expect: scc = 0
s_cmpk_lg_u32 s2, 0x8000
; expect: scc = 1
s_cmpk_gt_u32 s0, 0x8000
; expect: scc = 1
s_cmpk_gt_u32 s1, 0x8000
; expect: scc = 0
s_cmpk_gt_u32 s2, 0x8000
; expect: scc = 0
s_cmpk_ge_u32 s0, 0x8000
; expect: scc = 1
s_cmpk_ge_u32 s1, 0x8000
; expect: scc = 1
s_cmpk_ge_u32 s2, 0x8000
; expect: scc = 0
s_cmpk_lt_u32 s0, 0x8000
; expect: scc = 0
s_cmpk_lt_u32 s1, 0x8000
; expect: scc = 0
s_cmpk_lt_u32 s2, 0x8000
; expect: scc = 1
s_cmpk_le_u32 s0, 0x8000
; expect: scc = 0
s_cmpk_le_u32 s1, 0x8000
; expect: scc = 1
s_cmpk_le_u32 s2, 0x8000
; expect: scc = 1

; Both halves count.
; given: s[0:1] = 0x100000002, s[2:3] = 0x200000002, s[4:5] = 0x100000003
s_cmp_eq_u64 s[0:1], s[2:3]
; expect: scc = 0
s_cmp_eq_u64 s[0:1], s[0:1]
; expect: scc = 1
s_cmp_eq_u64 s[0:1], s[4:5]
; expect: scc = 0
s_cmp_lg_u64 s[0:1], s[2:3]
; expect: scc = 1
s_cmp_lg_u64 s[0:1], s[0:1]
; expect: scc = 0
s_cmp_lg_u64 s[0:1], s[4:5]
; expect: scc = 1
