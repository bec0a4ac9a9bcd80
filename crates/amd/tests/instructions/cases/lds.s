; Loads and stores of LDS, and the grid's barriers and semaphores.
; arch: gfx803

; given: m0 = -1, lds[16] = 0x8172e354, v0 = [0, 2]
ds_read_u8 v1, v0 offset:17
ds_read_i8 v2, v0 offset:16
ds_read_i8 v3, v0 offset:17
ds_read_u16 v4, v0 offset:16
ds_read_i16 v5, v0 offset:16
ds_nop
; expect: v1 = [0xe3, 0x81], v2 = [0x54, 0x72], v3 = [0xffffffe3, 0xffffff81]
; expect: v4 = [0xe354, 0x8172], v5 = [0xffffe354, 0xffff8172]

; given: m0 = -1, lds[0] = [12 of lane], v0 = [0, 16]
ds_read_b32 v1, v0 offset:4
ds_read_b64 v[2:3], v0 offset:8
ds_read_b96 v[4:6], v0
ds_read_b128 v[8:11], v0 offset:16
; expect: v1 = [1, 5], v2 = [2, 6], v3 = [3, 7], v4 = [0, 4], v5 = [1, 5], v6 = [2, 6]
; expect: v8 = [4, 8], v9 = [5, 9], v10 = [6, 10], v11 = [7, 11]

; given: m0 = -1, exec = 5, v0 = lane * 8, v2 = 0x11223344, v3 = lane, v4 = 5, v5 = 6
; given: lds[0] = [9 of -1]
ds_write_b8 v0, v2 offset:1
; expect: lds[0] = [0xffff44ff, 3 of -1, 0xffff44ff, 4 of -1]
ds_write_b16 v0, v2 offset:2
; expect: lds[0] = [0x334444ff, 3 of -1, 0x334444ff, 4 of -1]
ds_write_b32 v0, v3
; expect: lds[0] = [0, 3 of -1, 2, 4 of -1]
ds_write_b64 v0, v[3:4]
; expect: lds[0] = [0, 5, -1, -1, 2, 5, 3 of -1]
ds_write_b96 v0, v[3:5]
; expect: lds[0] = [0, 5, 6, -1, 2, 5, 6, 2 of -1]
ds_write_b128 v0, v[2:5]
; expect: lds[0] = [0x11223344, 0, 5, 6, 0x11223344, 2, 5, 6, -1]

; The offsets of a pair count elements, or 64 of them.
; given: m0 = -1, v0 = 8, v2 = 1, v3 = 2, v4 = 3, v5 = 4, lds[8] = [8 of 0]
ds_write2_b32 v0, v2, v3 offset0:1 offset1:0
ds_write2_b64 v0, v[2:3], v[4:5] offset0:1 offset1:3
; expect: lds[8] = [2, 1, 1, 2, 0, 0, 3, 4]
ds_write2st64_b32 v0, v4, v5 offset0:1 offset1:3
ds_write2st64_b64 v0, v[2:3], v[4:5] offset0:1 offset1:2
; expect: lds[264] = 3, lds[776] = 4, lds[520] = [1, 2], lds[1032] = [3, 4]

; given: m0 = -1, v0 = 8, lds[8] = [8 of lane], lds[264] = 8, lds[520] = [9, 10]
; given: lds[1032] = [11, 12]
ds_read2_b32 v[2:3], v0 offset0:5 offset1:2
ds_read2_b64 v[4:7], v0 offset0:1 offset1:3
ds_read2st64_b32 v[8:9], v0 offset0:1 offset1:2
ds_read2st64_b64 v[0:3], v0 offset0:2 offset1:1
; expect: v4 = 2, v5 = 3, v6 = 6, v7 = 7, v8 = 8, v9 = 9, v0 = 11, v1 = 12, v2 = 9, v3 = 10
; given: v0 = 8
ds_read2_b32 v[2:3], v0 offset0:5 offset1:2
; expect: v2 = 5, v3 = 2

; From the limit in M0 on, reads give zero and writes do nothing.
; given: m0 = 8, lds[0] = [1, 2, 3], v0 = [0, 4, 8], v1 = 9, v2 = 9
ds_read_b32 v2, v0
ds_write_b32 v0, v1
; expect: v2 = [1, 2, 0], lds[0] = [9, 9, 3]

; An address is rounded down to a multiple of the size, after the offset is added.
; given: m0 = -1, lds[0] = [0x20001, 3, 4, 5, 6, 7], v0 = [2, 3, 6, 15]
ds_read_u16 v1, v0
ds_read_b32 v2, v0 offset:1
ds_read_b64 v[4:5], v0 offset:8
ds_read_b96 v[6:8], v0
; expect: v1 = [2, 2, 0, 0], v2 = [0x20001, 3, 3, 6], v4 = [4, 4, 4, 6], v6 = 0x20001
; given: exec = 8
ds_write_b32 v0, v0
ds_add_u32 v0, v0 offset:2
; expect: lds[8] = [4, 15, 21, 7]

; So it is where only the first round of a loop has an aligned one.
; given: m0 = -1, lds[0] = [1, 10, 100], s0 = 0
v_mov_b32 v0, 0
again: ds_read_b32 v1, v0
v_add_u32 v2, vcc, v2, v1
v_add_u32 v0, vcc, 2, v0
s_add_u32 s0, s0, 1
s_cmp_lt_u32 s0, 5
s_cbranch_scc1 again
; expect: v2 = 122

; The address may be negative until the offset is added.
; given: m0 = -1, lds[4] = 7, v0 = -12
ds_read_b32 v1, v0 offset:16
; expect: v1 = 7

; given: m0 = -1, v0 = 0x8000
ds_read_b32 v1, v0
; stops: is outside the block's 4096 bytes of shared memory

ds_read_b32 v1, v0 gds
; stops: ds_read_b32 is not supported on the global data share

; After the grid's barrier, the first block sees what all three added before it.
; grid: 3
; given: m0 = 0, exec = 1, v0 = 2, v[2:3] = memory, v4 = 1
flat_atomic_add v[2:3], v4
ds_gws_barrier v0 offset:1 gds
flat_load_dword v5, v[2:3] glc
ds_gws_barrier v0 offset:1 gds
flat_atomic_add v[2:3], v4
ds_gws_barrier v0 offset:1 gds
; expect: v5 = [3, 63 of 0], memory[0] = 6

; The first block takes from a semaphore the one that it put in, and three from the second.
; grid: 2
; given: m0 = 0, exec = 1, v0 = 1, v1 = 2, v[2:3] = memory, v4 = 5
s_cmp_eq_u32 s0, 0
s_cbranch_scc0 give
ds_gws_init v0 gds
ds_gws_sema_p gds
ds_gws_barrier v0 offset:1 gds
ds_gws_sema_p gds
ds_gws_sema_p gds
ds_gws_sema_p gds
; expect: memory[0] = 5
s_endpgm
give: ds_gws_barrier v0 offset:1 gds
ds_gws_sema_br v1 gds
s_sleep 1
s_sleep 1
flat_store_dword v[2:3], v4
ds_gws_sema_v gds

; The second block releases all who wait, until the first answers.
; grid: 2
; given: m0 = 0, exec = 1, v[2:3] = memory, v4 = 5
s_cmp_eq_u32 s0, 0
s_cbranch_scc0 give
ds_gws_sema_p gds
; expect: memory[0] = 5
flat_store_dword v[2:3], v0
s_endpgm
give: flat_store_dword v[2:3], v4
again: ds_gws_sema_release_all gds
flat_load_dword v5, v[2:3] glc
v_cmp_eq_u32 vcc, 5, v5
s_cbranch_vccnz again

ds_gws_barrier v0 gds
; stops: needs a cooperative launch
