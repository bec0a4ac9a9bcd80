; Scalar loads and stores, of 1 to 16 words.
; arch: gfx803

; given: s[0:1] = memory, s2 = 8, m0 = 12, exec = 0, memory[0] = [32 of lane + 100]
s_load_dword s4, s[0:1], 0x7c
s_load_dword s5, s[0:1], s2 glc
s_load_dwordx2 s[6:7], s[0:1], m0
s_load_dwordx4 s[8:11], s[0:1], 4
s_load_dwordx8 s[12:19], s[0:1], 0x20
s_load_dwordx16 s[20:35], s[0:1], 0x40
; expect: s[4:11] = [131, 102, 103, 104, 101, 102, 103, 104]
; expect: s[12:19] = [8 of lane + 108], s[20:35] = [16 of lane + 116]

; The low two bits of the base and of the offset are each ignored. A load may replace its base.
; given: vcc = memory + 7, s2 = 7, memory[0] = [10, 11, 12, 13, 14]
s_load_dword s3, vcc, 3
s_load_dwordx2 vcc, vcc, s2
; expect: s3 = 11, vcc = [12, 13]

; given: s[0:1] = memory, s[4:7] = [1, 2, 3, 4], m0 = 16
s_store_dword s7, s[0:1], 0
s_store_dwordx2 s[4:5], s[0:1], 8 glc
s_store_dwordx4 s[4:7], s[0:1], m0
s_dcache_wb
s_dcache_wb_vol
s_dcache_inv
s_dcache_inv_vol
s_atc_probe 7, s[0:1], 0
s_atc_probe_buffer 7, s[0:3], 0
; expect: memory[0] = [4, 0, 1, 2, 1, 2, 3, 4, 0]

; Past the end of a buffer, each word reads as zero.
; given: s[0:1] = memory + 8, s[2:3] = 80, s4 = 72, memory[0] = [32 of lane + 98]
s_buffer_load_dword s5, s[0:3], 4
s_buffer_load_dwordx2 s[6:7], s[0:3], 8
s_buffer_load_dwordx4 s[8:11], s[0:3], s4
s_buffer_load_dwordx8 s[12:19], s[0:3], 0
s_buffer_load_dwordx16 s[20:35], s[0:3], 24
; expect: s[5:11] = [101, 102, 103, 118, 119, 0, 0]
; expect: s[12:19] = [8 of lane + 100], s[20:35] = [14 of lane + 106, 0, 0]

; There it is not written either. With a stride, the size counts records.
; given: s[0:1] = memory + 0x8000000000000, s[2:3] = 3, s[4:7] = [1, 2, 3, 4]
s_buffer_store_dword s7, s[0:3], 0
s_buffer_store_dwordx2 s[4:5], s[0:3], 8
s_buffer_store_dwordx4 s[4:7], s[0:3], 16
; expect: memory[0] = [4, 0, 1, 2, 1, 2, 0, 0]

; given: s[0:1] = 0x1000
s_load_dword s2, s[0:1], 4
; stops: 4-byte read at global address 0x1004 is outside device memory
