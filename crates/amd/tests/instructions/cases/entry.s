; The registers and structures that a kernel starts with.
; arch: gfx803

; Thread numbers count along x first, and the lanes past the block's end do not run.
; descriptor: system_vgpr_workitem_id 2
; block: 2, 3, 4
s_mov_b64 s[0:1], exec
s_not_b64 exec, exec
v_mov_b32 v0, 9
v_mov_b32 v1, 9
v_mov_b32 v2, 9
v_mad_u32_u24 v0, v1, 2, v0
s_mov_b64 exec, s[0:1]
v_mad_u32_u24 v0, v1, 2, v0
v_mad_u32_u24 v0, v2, 6, v0
; expect: s[0:1] = 0xffffff, v0 = [24 of lane, 40 of 27]
; expect: v2 = [6 of 0, 6 of 1, 6 of 2, 6 of 3, 40 of 9]

; descriptor: float_round_mode_32 1
; descriptor: float_round_mode_16_64 2
; descriptor: float_denorm_mode_32 3
; descriptor: float_denorm_mode_16_64 0
; descriptor: ieee_mode 0
; expect: mode = 0x139

; The dispatch packet has the block's shape, the grid's in threads, and the sizes of memory.
; descriptor: user_sgpr_dispatch_ptr 1
; descriptor: user_sgpr_kernarg_segment_ptr 1
; descriptor: user_sgpr_private_segment_size 1
; descriptor: system_sgpr_workgroup_info 1
; grid: 5, 2
; block: 48, 3
s_load_dwordx8 s[8:15], s[0:1], 0
s_load_dwordx2 s[16:17], s[2:3], 8
s_lshr_b32 s8, s8, 16
; expect: s[8:15] = [2, 0x30030, 1, 240, 6, 1, 64, 4096], s[16:17] = memory
; expect: s4 = 64, s5 = 0, s6 = 0x80000003

; descriptor: exception_fp_ieee_div_zero 1
s_nop 0
; stops: the kernel asks for arithmetic exceptions to trap
