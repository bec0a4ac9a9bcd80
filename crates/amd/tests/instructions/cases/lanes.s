; Values that move between lanes: DPP, permutes, swizzles and single lanes.
; arch: gfx803

; A vector instruction changes only the lanes that run.
; given: v0 = 7, v[2:3] = 7, exec = 0x8000000000000002
v_mov_b32 v0, 1
v_lshlrev_b64 v[2:3], 32, 1
v_nop
v_clrexcp
; expect: v0 = [7, 1, 61 of 7, 1], v[2:3] = [7, 0x100000000, 61 of 7, 0x100000000]

; Single lanes are read and written whatever EXEC is, by a number modulo 64.
; given: v0 = lane + 100, s0 = 69, m0 = 63, exec = 0
v_readlane_b32 s1, v0, s0
v_readfirstlane_b32 s2, v0
v_writelane_b32 v0, 7, m0
v_writelane_b32 v0, s0, 1
v_readlane_b32 s3, v0, 63
; given: exec = 0x30000000000
v_readfirstlane_b32 s4, v0
; expect: s[1:4] = [105, 100, 7, 140], v0 = [100, 69, 61 of lane + 100, 7]

; Counts of the mask's bits below each lane.
; given: s[0:1] = 0x300000005, s2 = -1
v_mbcnt_lo_u32_b32 v0, -1, 0
; expect: v0 = [32 of lane, 32 of 32]
v_mbcnt_hi_u32_b32 v0, s2, v0
v_mbcnt_lo_u32_b32 v1, s0, 10
v_mbcnt_hi_u32_b32 v1, s1, v1
; expect: v0 = lane, v1 = [10, 11, 11, 30 of 12, 13, 30 of 14]

; DPP controls under which each lane has a source.
; given: v0 = lane
v_mov_b32_dpp v1, v0 quad_perm:[3,0,0,2]
; expect: v1 = [lane + 3, lane - 1, lane - 2, lane - 1]
v_mov_b32_dpp v1, v0 row_ror:3
; expect: v1 = [3 of lane + 13, 13 of lane - 3]
v_mov_b32_dpp v1, v0 wave_rol:1
; expect: v1 = [63 of lane + 1, 0]
v_mov_b32_dpp v1, v0 wave_ror:1
; expect: v1 = [63, 63 of lane - 1]
v_mov_b32_dpp v1, v0 row_mirror
; expect: v1 = lane ^ 15
v_mov_b32_dpp v1, v0 row_half_mirror
; expect: v1 = lane ^ 7

; A lane without a source does not run, or with bound_ctrl reads zero.
; given: v0 = lane + 1, v1 = 99, v2 = 99, v3 = 99, v4 = 99, v5 = 99, v6 = 99
v_mov_b32_dpp v1, v0 row_shl:2
v_mov_b32_dpp v2, v0 row_shr:15
v_mov_b32_dpp v3, v0 wave_shl:1
v_mov_b32_dpp v4, v0 wave_shr:1
; expect: v1 = [14 of lane + 3, 2 of 99], v2 = [15 of 99, lane - 14]
; expect: v3 = [63 of lane + 2, 99], v4 = [99, 63 of lane]
v_mov_b32_dpp v5, v0 row_shr:1 bound_ctrl:0
v_add_u32_dpp v6, vcc, v0, v0 wave_shl:1 bound_ctrl:0
; expect: v5 = [0, 15 of lane], v6 = [63 of lane * 2 + 3, 64]

; A source lane that does not run counts as missing.
; given: v0 = lane + 1, v1 = 99, v2 = 99, exec = 0xd
v_mov_b32_dpp v1, v0 row_shr:1
v_mov_b32_dpp v2, v0 row_shr:1 bound_ctrl:0
; expect: v1 = [3 of 99, 3, 60 of 99], v2 = [0, 99, 0, 3, 60 of 99]

; Masks switch off rows and banks, which others can still read.
; given: v0 = lane, v1 = 99, v2 = 99, v3 = 99
v_mov_b32_dpp v1, v0 row_mirror row_mask:0x4 bank_mask:0x3
v_mov_b32_dpp v2, v0 row_bcast:15 row_mask:0xe
v_mov_b32_dpp v3, v0 row_bcast:31 row_mask:0xc
; expect: v1 = [32 of 99, 8 of lane ^ 15, 24 of 99]
; expect: v2 = [16 of 99, 16 of 15, 16 of 31, 16 of 47], v3 = [32 of 99, 32 of 31]

; The scan of a wave that compilers emit.
; given: v0 = 1
v_add_u32_dpp v0, vcc, v0, v0 row_shr:1 bound_ctrl:0
v_add_u32_dpp v0, vcc, v0, v0 row_shr:2 bound_ctrl:0
v_add_u32_dpp v0, vcc, v0, v0 row_shr:4 bound_ctrl:0
v_add_u32_dpp v0, vcc, v0, v0 row_shr:8 bound_ctrl:0
v_add_u32_dpp v0, vcc, v0, v0 row_bcast:15 row_mask:0xa
v_add_u32_dpp v0, vcc, v0, v0 row_bcast:31 row_mask:0xc
; expect: v0 = lane + 1

; Only the first source moves, and its modifiers follow it.
; given: v0 = [1.0, -2.0], v1 = [10.0, -20.0]
v_add_f32_dpp v2, -v0, |v1| quad_perm:[1,0,3,2]
; expect: v2 = [12.0, 19.0]

; A backward permute reads the lane that a byte address names, and zero if that does not run.
; given: v0 = 252 - lane * 4, v1 = lane + 100, v3 = 7
ds_bpermute_b32 v2, v0, v1
; expect: v2 = 163 - lane
; given: v0 = [0, 0, 12, 4], exec = 0xa
ds_bpermute_b32 v3, v0, v1 offset:256
; expect: v3 = [7, 0, 7, 101, 60 of 7]

; A shuffle as compilers write it, from the lane's own number.
; given: v0 = lane + 100
v_mbcnt_lo_u32_b32 v1, -1, 0
v_mbcnt_hi_u32_b32 v1, -1, v1
v_xor_b32 v1, 0x45, v1
v_lshlrev_b32 v1, 2, v1
ds_bpermute_b32 v2, v1, v0
v_subrev_u32 v2, vcc, 0x64, v2
; expect: v2 = lane ^ 5

; A forward permute sends. The highest sender wins, and a lane that gets nothing has zero.
; given: v0 = lane * 4, v1 = lane + 100, v3 = 7, v4 = 7
ds_permute_b32 v2, v0, v1 offset:8
; expect: v2 = [162, 163, 62 of lane + 98]
; given: v0 = [0, 0, 12, 4], exec = 0xf
ds_permute_b32 v3, v0, v1
; given: exec = 0xa
ds_permute_b32 v4, v0, v1
; expect: v3 = [101, 103, 0, 102, 60 of 7], v4 = [7, 103, 7, 0, 60 of 7]

; Swizzles stay within a quad, or within half of the wave.
; given: v0 = lane
ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM,2,2,0,1)
; expect: v1 = [lane + 2, lane + 1, lane - 2, lane - 2]
ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)
; expect: v1 = lane ^ 16
ds_swizzle_b32 v1, v0 offset:swizzle(BROADCAST,32,5)
; expect: v1 = [32 of 5, 32 of 37]
; given: v1 = 7, exec = 0xe
ds_swizzle_b32 v1, v0 offset:swizzle(REVERSE,4)
; expect: v1 = [7, 2, 1, 0, 60 of 7]
