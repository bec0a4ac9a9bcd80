; Flat loads and stores, and the apertures.
; arch: gfx803

; given: memory[0] = [0x8172e354, 0x01020304], v[0:1] = [memory, memory + 1, memory + 2]
flat_load_ubyte v2, v[0:1]
flat_load_sbyte v3, v[0:1]
flat_load_ushort v4, v[0:1]
flat_load_sshort v5, v[0:1]
flat_load_dword v6, v[0:1] glc slc
; expect: v2 = [0x54, 0xe3, 0x72], v3 = [0x54, 0xffffffe3, 0x72], v4 = [0xe354, 0x72e3, 0x8172]
; expect: v5 = [0xffffe354, 0x72e3, 0xffff8172], v6 = [0x8172e354, 0x048172e3, 0x03048172]

; A load may replace its address.
; given: memory[0] = [68 of lane], v[0:1] = memory + lane * 4
flat_load_dwordx2 v[4:5], v[0:1]
flat_load_dwordx3 v[6:8], v[0:1]
flat_load_dwordx4 v[0:3], v[0:1]
; expect: v4 = lane, v5 = lane + 1, v6 = lane, v7 = lane + 1, v8 = lane + 2
; expect: v0 = lane, v1 = lane + 1, v2 = lane + 2, v3 = lane + 3

; given: exec = 5, v[0:1] = memory + lane * 8, v2 = 0x11223344, v3 = lane, v4 = 5, v5 = 6
; given: memory[0] = [9 of -1]
flat_store_byte v[0:1], v2
; expect: memory[0] = [0xffffff44, 3 of -1, 0xffffff44, 4 of -1]
flat_store_short v[0:1], v2
; expect: memory[0] = [0xffff3344, 3 of -1, 0xffff3344, 4 of -1]
flat_store_dword v[0:1], v3
; expect: memory[0] = [0, 3 of -1, 2, 4 of -1]
flat_store_dwordx2 v[0:1], v[3:4]
; expect: memory[0] = [0, 5, -1, -1, 2, 5, 3 of -1]
flat_store_dwordx3 v[0:1], v[3:5]
; expect: memory[0] = [0, 5, 6, -1, 2, 5, 6, 2 of -1]
flat_store_dwordx4 v[0:1], v[2:5]
; expect: memory[0] = [0x11223344, 0, 5, 6, 0x11223344, 2, 5, 6, -1]

; The address of a lane that does not run is not looked at.
; given: exec = 1, v[0:1] = [memory, 63 of 0], v2 = 7, memory[0] = 5
flat_load_dword v2, v[0:1]
; expect: v2 = [5, 63 of 7]
; given: exec = 0x101
flat_store_dword v[0:1], v2
; stops: thread (8, 0, 0)

; Each lane picks its space. The queue has the high halves of the shared and private apertures.
; descriptor: user_sgpr_private_segment_buffer 1
; descriptor: user_sgpr_queue_ptr 1
; given: v[0:1] = memory, v2 = lane + 100, exec = 6
s_load_dwordx2 s[6:7], s[4:5], 0x40
v_mov_b32 v0, 8
v_mov_b32 v1, s6
s_mov_b64 exec, 4
v_mov_b32 v1, s7
s_mov_b64 exec, 7
flat_store_dword v[0:1], v2
flat_atomic_add v[0:1], v2
flat_load_dword v3, v[0:1]
buffer_load_dword v4, off, s[0:3], 0 offset:8
s_mov_b64 exec, 3
v_mov_b32 v4, 0
; expect: memory[0] = 200, lds[8] = 202, v3 = [200, 202, 204, 61 of 0], v4 = [0, 0, 204, 61 of 0]
