; Every selector of a scalar operand, at each width.
; arch: gfx803

; The first and the last SGPRs.
; given: s0 = 1, s[98:99] = 0x300000002
s_mov_b64 s[100:101], s[98:99]
s_add_u32 s101, s101, s0
v_mov_b32 v0, s101
; expect: s[100:101] = 0x400000002, v0 = 4

; The pairs that have names, whole and by halves.
; given: s[0:1] = 0x200000001
s_mov_b64 vcc, s[0:1]
s_add_u32 flat_scratch_lo, vcc_hi, 1
s_add_u32 flat_scratch_hi, vcc_lo, 3
s_lshl_b64 xnack_mask, flat_scratch, 1
s_sub_u32 m0, xnack_mask_hi, flat_scratch_lo
; expect: vcc = 0x200000001, flat_scratch = 0x400000003, xnack_mask = 0x800000006, m0 = 5
s_mov_b32 vcc_hi, xnack_mask_lo
s_mov_b32 xnack_mask_hi, flat_scratch_hi
s_mov_b32 xnack_mask_lo, m0
s_mov_b32 vcc_lo, 7
s_mov_b64 flat_scratch, xnack_mask
v_lshlrev_b64 v[0:1], 0, vcc
v_mov_b32 v2, m0
; expect: flat_scratch = 0x400000005, v[0:1] = 0x600000007, v2 = 5

; EXEC, whole and by halves.
; given: s0 = 6, v0 = 9
s_mov_b32 exec_lo, s0
; expect: exec = 0xffffffff00000006
s_lshr_b32 exec_hi, exec_lo, 2
s_mov_b64 s[2:3], exec
s_mov_b32 s4, exec_hi
v_mov_b32 v0, exec_lo
; expect: s[2:3] = 0x100000006, s4 = 1, v0 = [9, 6, 6, 29 of 9, 6, 31 of 9]

; Any code may read the trap handler's registers.
; given: tba = 0x200000001, tma = 0x400000003, ttmp[0:3] = [5, 6, 7, 8], ttmp11 = 9
s_mov_b64 s[0:1], tba
s_mov_b32 s2, tma_lo
s_mov_b32 s3, tma_hi
s_mov_b64 s[4:5], ttmp[2:3]
s_add_u32 s6, ttmp0, ttmp11
s_add_u32 s7, tba_lo, tba_hi
v_lshlrev_b64 v[0:1], 0, tma
; expect: s[0:7] = [1, 2, 3, 4, 7, 8, 14, 3], v[0:1] = 0x400000003

; Only the handler may write them: hardware ignores a kernel's writes.
; given: s[0:1] = memory, memory[0] = [1, 2, 3, 4], ttmp11 = 9, scc = 0
s_mov_b64 tba, -1
s_mov_b32 tma_hi, -1
s_or_b32 ttmp11, 1, 2
s_load_dwordx4 ttmp[4:7], s[0:1], 0
v_cmp_eq_u32 ttmp[0:1], v0, v0
; expect: tba = 0, tma = 0, ttmp[0:7] = [8 of 0], ttmp11 = 9, scc = 1

; Inline integers are sign-extended, also for a float operand.
s_mov_b32 s0, 0
s_mov_b32 s1, 64
s_mov_b32 s2, -1
s_mov_b32 s3, -16
s_mov_b64 s[4:5], -16
s_mov_b64 s[6:7], 64
; expect: s[0:7] = [0, 64, -1, -16, -16, -1, 64, 0]
v_add_u16_e64 v0, -16, 0
v_add_f16_e64 v1, 5, 0
v_add_f64 v[2:3], 5, 0
v_cmp_u_f64_e64 vcc, -1, 0
; expect: v0 = 0xfff0, v1 = 5, v[2:3] = 5, vcc = -1

; Inline floats as singles.
s_mov_b32 s0, 0.5
s_mov_b32 s1, -0.5
s_mov_b32 s2, 1.0
s_mov_b32 s3, -1.0
s_mov_b32 s4, 2.0
s_mov_b32 s5, -2.0
s_mov_b32 s6, 4.0
s_mov_b32 s7, -4.0
v_mul_f32_e64 v0, 0.15915494, 1.0
; expect: s[0:7] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0], v0 = 0x3e22f983

; As doubles.
s_mov_b64 s[0:1], 0.5
s_mov_b64 s[2:3], -0.5
s_mov_b64 s[4:5], 1.0
s_mov_b64 s[6:7], -1.0
v_mul_f64 v[0:1], 2.0, 1.0
v_mul_f64 v[2:3], -2.0, 1.0
v_mul_f64 v[4:5], 4.0, 1.0
v_mul_f64 v[6:7], -4.0, 1.0
v_mul_f64 v[8:9], 0.15915494309189532, 1.0
; expect: s[0:1] = 0.5, s[2:3] = -0.5, s[4:5] = 1.0, s[6:7] = -1.0
; expect: v[0:1] = 2.0, v[2:3] = -2.0, v[4:5] = 4.0, v[6:7] = -4.0, v[8:9] = 0x3fc45f306dc9c882

; As halves.
; given: v9 = 1.0h
v_mul_f16 v0, 0.5, v9
v_mul_f16 v1, -0.5, v9
v_mul_f16 v2, 1.0, v9
v_mul_f16 v3, -1.0, v9
v_mul_f16 v4, 2.0, v9
v_mul_f16 v5, -2.0, v9
v_mul_f16 v6, 4.0, v9
v_mul_f16 v7, -4.0, v9
v_mul_f16 v8, 0.15915494, v9
; expect: v0 = 0.5h, v1 = -0.5h, v2 = 1.0h, v3 = -1.0h, v4 = 2.0h, v5 = -2.0h
; expect: v6 = 4.0h, v7 = -4.0h, v8 = 0x3118

; VCCZ, EXECZ and SCC are 0 or 1 at any width. All 64 bits of a mask count.
; given: vcc = 0x100000000, exec = 0x8000000000000000, scc = 0, s[0:7] = [8 of 9]
s_mov_b32 s0, src_vccz
s_mov_b32 s1, src_execz
s_mov_b64 s[2:3], src_scc
; given: vcc = 0, scc = 1, exec = -1
v_add_u16_e64 v0, src_vccz, 2
v_mov_b32 v1, src_scc
; given: exec = 0
s_mov_b64 s[4:5], src_vccz
s_mov_b32 s6, src_execz
s_mov_b32 s7, src_scc
; expect: s[0:7] = [0, 0, 0, 0, 1, 0, 1, 1], v0 = 3, v1 = 1

; A literal is the high half of a double. It is sign-extended only to a signed type.
; given: v[0:1] = 0xffffffff80000000, v8 = 1
v_ceil_f64 v[2:3], 0x40080000
s_mov_b64 s[0:1], 0x80000000
s_ashr_i64 s[2:3], 0x80000000, 4
s_mov_b32 s4, 0x12345678
; expect: v[2:3] = 3.0, s[0:1] = 0x80000000, s[2:3] = 0xfffffffff8000000, s4 = 0x12345678
v_cmp_eq_i64 vcc, 0x80000000, v[0:1]
; expect: vcc = -1
v_cmp_eq_u64 vcc, 0x80000000, v[0:1]
; expect: vcc = 0
v_add_u16 v4, 0x1234, v8
v_cvt_f32_f16 v5, 0x4200
v_max_i16 v6, 0x8001, v8
v_mul_f32 v7, 0x40400000, v5
; expect: v4 = 0x1235, v5 = 3.0, v6 = 1, v7 = 9.0

; A 16-bit operand is the low half of its SGPR.
; given: s0 = 0x7fff0000 + -2.0h
v_cvt_f32_f16 v0, s0
v_cvt_f16_i16 v1, s0
v_cvt_f16_u16 v2, s0
; expect: v0 = -2.0, v1 = -16384.0h, v2 = 49152.0h

; A mask result sets one bit for each lane, in any pair. A select reads any pair.
; given: v0 = lane, s[0:1] = -1
v_cmp_eq_u32 s[0:1], 33, v0
v_cmp_gt_u32 flat_scratch, 2, v0
v_cndmask_b32 v1, 4, 5, s[0:1]
v_cmp_lt_u32 vcc, 61, v0
v_cndmask_b32 v2, 0, v0, vcc
v_cmp_eq_u32 exec, 1, v0
; expect: s[0:1] = 0x200000000, flat_scratch = 3, exec = 2
; expect: v1 = [33 of 4, 5, 30 of 4], v2 = [62 of 0, 62, 63]

; LDS as a source. M0 has the address, and above it the size and the sign.
; given: lds[8] = 0x8765a3f1, m0 = 0x20008
v_mov_b32 v0, src_lds_direct
; given: m0 = 0x00009
v_mov_b32 v1, src_lds_direct
; given: m0 = 0x1000a
v_mov_b32 v2, src_lds_direct
; given: m0 = 0x40008
v_mov_b32 v3, src_lds_direct
; given: m0 = 0x5000a
v_mov_b32 v4, src_lds_direct
; expect: v0 = 0x8765a3f1, v1 = 0xa3, v2 = 0x8765, v3 = -15, v4 = 0xffff8765

; descriptor: next_free_vgpr 4
v_mov_b32 v4, 0
; stops: names v4, but the kernel's descriptor allocates only 4 VGPRs
