; Every flat and buffer atomic, in four lanes that each have a number of their own.
; With glc they give the old value. A compare-and-swap takes the new value, then the expected one.
; arch: gfx803

; given: exec = 15, v[0:1] = memory + lane * 4, v2 = [3, 5, 9, 5], v3 = [48, -2, 7, 16]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_swap v6, v[0:1], v2 glc
; expect: memory[0] = [3, 5, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_cmpswap v6, v[0:1], v[2:3] glc
; expect: memory[0] = [6, 5, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_add v6, v[0:1], v2 glc
; expect: memory[0] = [9, 3, 9, 10], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_sub v6, v[0:1], v2 glc
; expect: memory[0] = [3, -7, -9, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_smin v6, v[0:1], v2 glc
; expect: memory[0] = [3, -2, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_umin v6, v[0:1], v2 glc
; expect: memory[0] = [3, 5, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_smax v6, v[0:1], v2 glc
; expect: memory[0] = [6, 5, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_umax v6, v[0:1], v2 glc
; expect: memory[0] = [6, -2, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_and v6, v[0:1], v2 glc
; expect: memory[0] = [2, 4, 0, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_or v6, v[0:1], v2 glc
; expect: memory[0] = [7, -1, 9, 5], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_xor v6, v[0:1], v2 glc
; expect: memory[0] = [5, -5, 9, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_inc v6, v[0:1], v2 glc
; expect: memory[0] = [0, 0, 1, 0], v6 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v6 = 1
flat_atomic_dec v6, v[0:1], v2 glc
; expect: memory[0] = [3, 5, 9, 4], v6 = [6, -2, 0, 5, 60 of 1]

; given: exec = 15, v[0:1] = memory + lane * 8, v[2:3] = [4294967299, 5, 9, 21474836485]
; given: v[4:5] = [8589934591, -2, 7, 16]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_swap_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967299, 5, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_cmpswap_x2 v[6:7], v[0:1], v[2:5] glc
; expect: memory64[0] = [4294967295, 5, 0, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_add_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [8589934594, 3, 9, 42949672970]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_sub_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [-4, -7, -9, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_smin_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967295, -2, 0, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_umin_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967295, 5, 0, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_smax_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967299, 5, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_umax_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967299, -2, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_and_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [3, 4, 0, 21474836485], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_or_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [8589934591, -1, 9, 21474836485]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_xor_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [8589934588, -5, 9, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_inc_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967296, 0, 1, 0], v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485], v[6:7] = 1
flat_atomic_dec_x2 v[6:7], v[0:1], v[2:3] glc
; expect: memory64[0] = [4294967294, 5, 9, 21474836484]
; expect: v[6:7] = [4294967295, -2, 0, 21474836485, 60 of 1]

; given: exec = 15, v0 = lane * 4, s[0:1] = memory, s[2:3] = [64, 0x20000], v3 = [48, -2, 7, 16]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_swap v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [3, 5, 9, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_cmpswap v[2:3], v0, s[0:3], 0 offen glc
; expect: memory[0] = [6, 5, 0, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_add v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [9, 3, 9, 10], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_sub v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [3, -7, -9, 0], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_smin v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [3, -2, 0, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_umin v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [3, 5, 0, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_smax v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [6, 5, 9, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_umax v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [6, -2, 9, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_and v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [2, 4, 0, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_or v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [7, -1, 9, 5], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_xor v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [5, -5, 9, 0], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_inc v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [0, 0, 1, 0], v2 = [6, -2, 0, 5, 60 of 1]
; given: memory[0] = [6, -2, 0, 5], v2 = [3, 5, 9, 5, 60 of 1]
buffer_atomic_dec v2, v0, s[0:3], 0 offen glc
; expect: memory[0] = [3, 5, 9, 4], v2 = [6, -2, 0, 5, 60 of 1]

; given: exec = 15, v0 = lane * 8, s[0:1] = memory, s[2:3] = [64, 0x20000]
; given: v[4:5] = [8589934591, -2, 7, 16]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_swap_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967299, 5, 9, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_cmpswap_x2 v[2:5], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967295, 5, 0, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_add_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [8589934594, 3, 9, 42949672970]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_sub_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [-4, -7, -9, 0], v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_smin_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967295, -2, 0, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_umin_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967295, 5, 0, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_smax_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967299, 5, 9, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_umax_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967299, -2, 9, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_and_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [3, 4, 0, 21474836485], v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_or_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [8589934591, -1, 9, 21474836485]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_xor_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [8589934588, -5, 9, 0], v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_inc_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967296, 0, 1, 0], v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]
; given: memory64[0] = [4294967295, -2, 0, 21474836485]
; given: v[2:3] = [4294967299, 5, 9, 21474836485, 60 of 1]
buffer_atomic_dec_x2 v[2:3], v0, s[0:3], 0 offen glc
; expect: memory64[0] = [4294967294, 5, 9, 21474836484]
; expect: v[2:3] = [4294967295, -2, 0, 21474836485, 60 of 1]

; Without glc no register changes. Lanes that share an address all count.
; given: v[0:1] = memory, v2 = lane, s[0:1] = memory, s[2:3] = [64, 0x20000]
flat_atomic_add v[0:1], v2
buffer_atomic_sub v2, off, s[0:3], 0 offset:4
; expect: memory[0] = [2016, -2016], v[0:1] = memory, v2 = lane

; Out of a buffer's range, an atomic changes nothing and gives zero.
; given: s[0:1] = memory, s[2:3] = [8, 0x20000]
; given: v0 = lane * 4, v1 = 1, memory[0] = [5, 6, 7]
buffer_atomic_add v1, v0, s[0:3], 0 offen glc
; expect: memory[0] = [6, 7, 7], v1 = [5, 6, 62 of 0]

; given: v[0:1] = memory + 2
flat_atomic_add v[0:1], v2
; stops: is not aligned to 4 bytes
