; Branches, calls, barriers, traps and the hardware registers.
; arch: gfx803

; Each branch that is taken skips the setting of its bit.
; given: s0 = 0, scc = 0, vcc = 0x100000000, exec = 0
s_cbranch_scc0 1f
s_bitset1_b32 s0, 0
1: s_cbranch_scc1 1f
s_bitset1_b32 s0, 1
1: s_cbranch_vccz 1f
s_bitset1_b32 s0, 2
1: s_cbranch_vccnz 1f
s_bitset1_b32 s0, 3
1: s_cbranch_execz 1f
s_bitset1_b32 s0, 4
1: s_cbranch_execnz 1f
s_bitset1_b32 s0, 5
1: s_branch 1f
s_bitset1_b32 s0, 6
1:
; expect: s0 = 0x26

; given: s0 = 0, scc = 1, vcc = 0, exec = 0x8000000000000000
s_cbranch_scc0 1f
s_bitset1_b32 s0, 0
1: s_cbranch_scc1 1f
s_bitset1_b32 s0, 1
1: s_cbranch_vccz 1f
s_bitset1_b32 s0, 2
1: s_cbranch_vccnz 1f
s_bitset1_b32 s0, 3
1: s_cbranch_execz 1f
s_bitset1_b32 s0, 4
1: s_cbranch_execnz 1f
s_bitset1_b32 s0, 5
1:
; expect: s0 = 0x19

; No debugger is attached, so these go straight on.
; given: s0 = 0
s_cbranch_cdbgsys 1f
s_cbranch_cdbguser 1f
s_cbranch_cdbgsys_or_user 1f
s_cbranch_cdbgsys_and_user 1f
s_trap 3
s_mov_b32 s0, 1
1:
; expect: s0 = 1

; These change no register.
; given: s0 = 5, v0 = lane, scc = 1, m0 = 3
s_nop 7
s_waitcnt vmcnt(0) expcnt(1) lgkmcnt(2)
s_sleep 1
s_wakeup
s_setprio 3
s_icache_inv
s_incperflevel 1
s_decperflevel 1
s_ttracedata
s_sethalt 0
s_setkill 0
s_sendmsg sendmsg(MSG_INTERRUPT)
; expect: s0 = 5, v0 = lane, scc = 1, m0 = 3, exec = -1

; A loop that each lane leaves at its own time, while a scalar counts all rounds.
; given: v0 = lane, v1 = 0, s0 = 0
again: s_add_u32 s0, s0, 1
v_add_u32 v1, vcc, 2, v1
v_cmpx_le_u32 vcc, s0, v0
s_cbranch_execnz again
; expect: s0 = 64, v1 = lane * 2 + 2, exec = 0

; given: s0 = 1
s_cmp_eq_u32 s0, 1
; expect: scc = 1
s_endpgm
s_trap 2

; given: s0 = 1
; expect: s0 = 1
s_endpgm_saved
s_trap 2

; A call leaves the address of the next instruction, which is what s_getpc_b64 gives.
; given: v0 = lane
s_getpc_b64 s[0:1]
here: s_add_u32 s2, s0, double - here
s_addc_u32 s3, s1, 0
s_swappc_b64 s[2:3], s[2:3]
back: s_sub_u32 s4, s2, s0
s_sub_u32 s4, s4, back - here
; expect: v0 = lane * 2, s4 = 0
s_endpgm
double: v_lshlrev_b32 v0, 1, v0
s_setpc_b64 s[2:3]

; given: s[0:1] = 16
s_setpc_b64 s[0:1]
; stops: jumped out of the kernel's code

; A fork runs the side with fewer lanes first, and its join runs the other.
; given: s[10:11] = 0xf, s12 = 0, s13 = 0
s_cbranch_i_fork s[10:11], taken
s_add_u32 s13, s13, 1
v_mul_u32_u24_e64 v1, s13, 10
s_branch meet
taken: s_add_u32 s13, s13, 1
v_mov_b32 v1, s13
; expect: exec = 0xf, s[0:1] = 0xfffffffffffffff0, mode = 0x200003c0
meet: s_cbranch_join s12
; expect: v1 = [4 of 1, 60 of 20], mode = 0x3c0

; given: s[10:11] = 0xfffffffffffffff0, s12 = 0, s13 = 0
s_getpc_b64 s[14:15]
here: s_add_u32 s14, s14, taken - here
s_addc_u32 s15, s15, 0
s_cbranch_g_fork s[10:11], s[14:15]
s_add_u32 s13, s13, 1
v_mul_u32_u24_e64 v1, s13, 10
s_branch meet
taken: s_add_u32 s13, s13, 1
v_mov_b32 v1, s13
meet: s_cbranch_join s12
; expect: v1 = [4 of 10, 60 of 2], mode = 0x3c0

; A fork on which the lanes agree is a plain branch.
; given: s[10:11] = 0xff, s[12:13] = 0xf0, exec = 0xf, s0 = 0
s_cbranch_i_fork s[10:11], 1f
s_bitset1_b32 s0, 0
1: s_cbranch_i_fork s[12:13], 1f
s_bitset1_b32 s0, 1
1:
; expect: s0 = 2, exec = 0xf, mode = 0x3c0

; VSKIP skips vector instructions, and not scalar ones.
; given: s0 = 4, v0 = 1, v1 = 1, v[2:3] = memory
s_setvskip s0, 34
v_mov_b32 v0, 2
flat_store_dword v[2:3], v1
s_mov_b32 s1, 3
s_setvskip s0, 0
v_mov_b32 v1, 2
; expect: v0 = 1, v1 = 2, s1 = 3, memory[0] = 0

; After a barrier the first wave sees what the second wrote before it.
; block: 128
; given: m0 = -1
v_lshlrev_b32 v1, 2, v0
ds_write_b32 v1, v0
s_barrier
ds_read_b32 v2, v1 offset:256
; expect: v2 = lane + 64

; Bits of MODE are read and set, and rule the next instruction.
; given: s0 = 0xfd, v0 = 0x400000
s_getreg_b32 s1, hwreg(HW_REG_MODE)
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
v_add_f32 v1, v0, v0
s_setreg_b32 hwreg(HW_REG_MODE, 2, 4), s0
s_getreg_b32 s2, hwreg(HW_REG_MODE, 1, 6)
; expect: s1 = 0x3c0, v1 = 0x800000, mode = 0x3f4, s2 = 0x3a

; STATUS has SCC, EXECZ and VCCZ.
; given: scc = 1, vcc = 0
s_getreg_b32 s0, hwreg(HW_REG_STATUS, 0, 1)
s_getreg_b32 s1, hwreg(HW_REG_STATUS, 9, 2)
; expect: s0 = 1, s1 = 2

s_setreg_imm32_b32 hwreg(HW_REG_MODE, 12, 7), 4
; stops: is not supported where it switches exception traps

s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS)
; stops: is not supported on the exception flags of TRAPSTS

s_trap 2
; stops: the kernel aborted

s_trap 7
; stops: s_trap 7: the kernel trapped

s_sethalt 1
; stops: s_sethalt is for trap handlers and debuggers

s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT)
; stops: s_sendmsg is not supported with any message but MSG_INTERRUPT

; What cannot run matters only if a wave gets to it.
; given: scc = 1
s_cbranch_scc1 1f
exp mrt0 v0, v0, v0, v0
1:
; expect: scc = 1
image_load v0, v[0:1], s[0:7] dmask:1
; stops: image_load is a graphics or image instruction

; The clocks never go back.
s_memtime s[0:1]
s_memrealtime s[4:5]
s_sleep 1
s_memtime s[2:3]
s_memrealtime s[6:7]
s_cmp_lt_u32 s0, s2
; expect: scc = 1
s_cmp_lt_u32 s4, s6
; expect: scc = 1
