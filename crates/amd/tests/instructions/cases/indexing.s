; Registers that M0 picks.
; arch: gfx803

; given: s[0:7] = [10, 11, 12, 13, 14, 15, 16, 17], m0 = 2
s_movrels_b32 s8, s1
s_movrels_b64 s[10:11], s[2:3]
s_movreld_b32 s1, 5
s_movreld_b64 s[4:5], s[0:1]
; expect: s[0:11] = [10, 11, 12, 5, 14, 15, 10, 11, 13, 0, 14, 15]

; given: v1 = lane, v2 = lane + 100, v3 = 7, v4 = 7, v5 = 7, m0 = 1, exec = 0xffffffff
v_movrels_b32 v3, v1
v_movreld_b32 v3, 9
v_movrelsd_b32 v4, v0
; expect: v3 = [32 of lane + 100, 32 of 7], v4 = [32 of 9, 32 of 7], v5 = [32 of lane, 32 of 7]

; Past the wave's registers, a read gives the first one, and a write does nothing.
; given: s0 = 5, v0 = 6, m0 = 200
s_movrels_b32 s1, s2
s_movreld_b32 s0, 7
v_movrels_b32 v1, v2
v_movreld_b32 v0, 8
; expect: s0 = 5, s1 = 5, v0 = 6, v1 = 6

; The index is unsigned, so it never leads to an earlier register.
; given: v0 = 6, v1 = 7, v2 = 8, s0 = 0x31, m0 = -1
v_movrels_b32 v3, v2
s_and_b32 m0, s0, 3
v_movrels_b32 v4, v1
; expect: v3 = 6, v4 = 8

; Indexing mode adds the low byte of M0 to the operands that bits 12 to 15 name.
; descriptor: next_free_vgpr 12
; given: s0 = 0x301, s1 = 2, m0 = 0xabc00f00, v0 = 1, v1 = 2, v2 = 3, v3 = 5, v4 = 7
s_set_gpr_idx_on s0, gpr_idx(SRC0)
; expect: m0 = 0xabc01f01, mode = 0x080003c0
v_mad_u32_u24 v6, v0, v2, v3
s_set_gpr_idx_mode gpr_idx(SRC1,SRC2)
v_mad_u32_u24 v7, v0, v2, v3
s_set_gpr_idx_idx s1
s_set_gpr_idx_mode gpr_idx(DST)
v_mov_b32 v6, v3
s_set_gpr_idx_off
v_mov_b32 v9, v4
; expect: v6 = 11, v7 = 12, v8 = 5, v9 = 7, m0 = 0xabc08f02, mode = 0x3c0

; A multiply-add into its destination reads the indexed one. Scalar sources take no index.
; descriptor: next_free_vgpr 8
; given: s0 = 1, s[2:3] = [2.0, 9.0], v0 = 3.0, v1 = 4.0, v2 = 10.0, v3 = 20.0
s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)
v_mac_f32 v2, s2, v0
s_set_gpr_idx_off
; expect: v2 = 10.0, v3 = 26.0

s_set_gpr_idx_on 0, gpr_idx(DST)
s_setpc_b64 s[0:1]
; stops: s_setpc_b64 is not supported while VGPR indexing or VSKIP is on
