; Untyped buffer instructions. A resource is a base with the stride in its top 16 bits, a size,
; and a word of flags, in which 0x20000 is a data format.
; arch: gfx803

; given: s[0:1] = memory, s[2:3] = [64, 0x20000]
; given: memory[16] = 0x8172e354, v0 = [0, 2], s4 = 12
buffer_load_ubyte v1, v0, s[0:3], s4 offen offset:5
buffer_load_sbyte v2, v0, s[0:3], 16 offen
buffer_load_sbyte v3, v0, s[0:3], 0 offen offset:17
buffer_load_ushort v4, v0, s[0:3], 16 offen
buffer_load_sshort v5, v0, s[0:3], 16 offen
buffer_load_dword v6, off, s[0:3], s4 offset:4
buffer_wbinvl1
buffer_wbinvl1_vol
; expect: v1 = [0xe3, 0x81], v2 = [0x54, 0x72], v3 = [0xffffffe3, 0xffffff81]
; expect: v4 = [0xe354, 0x8172], v5 = [0xffffe354, 0xffff8172], v6 = 0x8172e354

; Each word has its own range check, and reads as zero past the end.
; given: s[0:1] = memory, s[2:3] = [16, 0x20000]
; given: memory[0] = [8 of lane + 1], v0 = [0, 8, 16, -16]
buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 offen offset:4
buffer_load_dwordx3 v[4:6], v0, s[0:3], 0 offen
buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 offen
; expect: v2 = [2, 4, 0, 0], v3 = [3, 0, 0, 0], v4 = [1, 3, 0, 0], v5 = [2, 4, 0, 0]
; expect: v6 = [3, 0, 0, 0], v8 = [1, 3, 0, 0], v9 = [2, 4, 0, 0], v10 = [3, 0, 0, 0]
; expect: v11 = [4, 0, 0, 0]

; given: s[0:1] = memory, s[2:3] = [28, 0x20000]
; given: exec = 5, v0 = lane * 8, memory[0] = [9 of -1]
; given: v2 = 0x11223344, v3 = lane, v4 = 5, v5 = 6
buffer_store_byte v2, v0, s[0:3], 0 offen offset:1
; expect: memory[0] = [0xffff44ff, 3 of -1, 0xffff44ff, 4 of -1]
buffer_store_short v2, v0, s[0:3], 2 offen
; expect: memory[0] = [0x334444ff, 3 of -1, 0x334444ff, 4 of -1]
buffer_store_dword v3, v0, s[0:3], 0 offen
; expect: memory[0] = [0, 3 of -1, 2, 4 of -1]
buffer_store_dwordx2 v[3:4], v0, s[0:3], 0 offen
; expect: memory[0] = [0, 5, -1, -1, 2, 5, 3 of -1]
buffer_store_dwordx3 v[3:5], v0, s[0:3], 0 offen
; expect: memory[0] = [0, 5, 6, -1, 2, 5, 6, 2 of -1]
buffer_store_dwordx4 v[2:5], v0, s[0:3], 0 offen
; expect: memory[0] = [0x11223344, 0, 5, 6, 0x11223344, 2, 5, 2 of -1]

; An index counts records of 12 bytes. Unless the buffer is swizzled, its size counts bytes.
; given: s[0:1] = memory + 0xc000000000000, s[2:3] = [32, 0x20000]
; given: memory[0] = [12 of lane + 1]
; given: v0 = [0, 1, 2, 3], v1 = [8, 4, 8, 0]
buffer_load_dword v2, v0, s[0:3], 0 idxen offset:4
buffer_load_dword v3, v[0:1], s[0:3], 0 idxen offen
; expect: v2 = [2, 5, 8, 0], v3 = [3, 5, 0, 0]

; A flag adds the lane's number to the index.
; given: s[0:1] = memory + 0x4000000000000, s2 = 256, s3 = 0x800000, memory[0] = [64 of lane + 1]
buffer_load_dword v1, off, s[0:3], 0
; expect: v1 = lane + 1

; Beside that flag, the data format is the top of the stride: here of 16,388 bytes.
; given: s[0:1] = memory + 0x4000000000000, s2 = 256, s3 = 0x808000, memory[0] = [64 of lane + 1]
buffer_load_dword v1, off, s[0:3], 0
; expect: v1 = [1, 63 of 0]

; Without the flag or a data format, no buffer is bound.
; given: s[0:1] = memory, s[2:3] = [64, 0], memory[0] = 5, v0 = 6, v1 = 7
buffer_load_dword v1, off, s[0:3], 0
buffer_store_dword v0, off, s[0:3], 0
; expect: v1 = 0, memory[0] = 5

; Swizzled, eight records of 8 bytes take turns word by word, and the size counts records.
; given: s[0:1] = memory + 0x8008000000000000, s2 = 10, s3 = 0xa0000, memory[0] = [40 of lane + 1]
; given: v0 = [0, 7, 8, 9, 10]
buffer_load_dword v1, v0, s[0:3], 0 idxen
buffer_load_dword v2, v0, s[0:3], 0 idxen offset:4
buffer_load_dword v3, v0, s[0:3], 0 idxen offset:8
; expect: v1 = [1, 8, 17, 18, 0], v2 = [9, 16, 25, 26, 0], v3 = 0

; Each lane has its own scratch memory. A scalar offset counts the bytes of all 64 lanes.
; descriptor: user_sgpr_private_segment_buffer 1
; given: v0 = lane, v1 = lane + 100, v2 = [0, 4], s4 = 512
buffer_store_dwordx2 v[0:1], off, s[0:3], 0 offset:8
buffer_store_byte v0, off, s[0:3], s4 offset:5
buffer_load_dword v3, v2, s[0:3], s4 offen
buffer_load_ubyte v4, off, s[0:3], 0 offset:12
; expect: v3 = [lane, lane * 257 + 100], v4 = lane + 100
buffer_load_dword v3, off, s[0:3], 0 offset:4000
; stops: bytes of private memory

; Between a buffer and LDS, where each lane has the word at M0 plus four times its number.
; given: s[0:1] = memory, s[2:3] = [64, 0x20000]
; given: memory[0] = [0x181, 2, 3], m0 = 16, exec = 5
; given: v0 = 8 - lane * 4, lds[16] = [3 of 9], lds[32] = [4, 5, 6]
buffer_load_dword v0, s[0:3], 0 offen lds
; expect: lds[16] = [3, 9, 0x181], v0 = 8 - lane * 4
buffer_load_ubyte v0, s[0:3], 0 offen lds
; expect: lds[16] = [3, 9, 0x81]
; given: m0 = 32, s[0:1] = memory + 0x4000000000000, s3 = 0x800000
buffer_store_lds_dword s[0:3], 0 lds
; expect: memory[0] = [4, 2, 6]

buffer_load_dword v[0:1], off, s[0:3], 0 tfe
; stops: is not supported with tfe
