; Buffer instructions that convert elements. The format is in the instruction, or in the resource's
; last word: selectors from bit 0, the number format from bit 12, and the data format from bit 15.
; arch: gfx803

; Four bytes, in each number format.
; given: s[0:1] = memory, s[2:3] = 64, memory[0] = 0x80ff3300
tbuffer_load_format_xyz v[0:2], off, s[0:3], dfmt:10, nfmt:0, 0
; expect: v0 = 0.0, v1 = 0.2, v2 = 1.0
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:10, nfmt:1, 0
; expect: v0 = 0.0, v1 = 0.401574803, v2 = -0.00787401575, v3 = -1.0
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:10, nfmt:2, 0
; expect: v1 = 51.0, v2 = 255.0, v3 = 128.0
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:10, nfmt:3, 0
; expect: v1 = 51.0, v2 = -1.0, v3 = -128.0
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:10, nfmt:4, 0
; expect: v1 = 51, v2 = 255, v3 = 128
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:10, nfmt:5, 0
; expect: v1 = 51, v2 = -1, v3 = -128

; Each data format. A missing component is zero, or one if it is the fourth.
; given: s[0:1] = memory, s[2:3] = 64, memory[0] = [0xc0601803, 0x00020001, 3, 4]
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:1, nfmt:4, 0
; expect: v0 = 3, v1 = 0, v2 = 0, v3 = 1
tbuffer_load_format_x v0, off, s[0:3], dfmt:2, nfmt:4, 0
tbuffer_load_format_xy v[1:2], off, s[0:3], dfmt:3, nfmt:4, 0
tbuffer_load_format_x v3, off, s[0:3], dfmt:4, nfmt:4, 4
; expect: v0 = 0x1803, v1 = 3, v2 = 0x18, v3 = 0x20001
tbuffer_load_format_xy v[0:1], off, s[0:3], dfmt:5, nfmt:4, 0
tbuffer_load_format_xy v[2:3], off, s[0:3], dfmt:11, nfmt:4, 8
; expect: v0 = 0x1803, v1 = 0xc060, v2 = 3, v3 = 4
tbuffer_load_format_xyz v[0:2], off, s[0:3], dfmt:6, nfmt:4, 0
; expect: v0 = 3, v1 = 0x403, v2 = 0x301
tbuffer_load_format_xyz v[0:2], off, s[0:3], dfmt:7, nfmt:4, 0
; expect: v0 = 3, v1 = 6, v2 = 0x603
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:8, nfmt:4, 0
; expect: v0 = 3, v1 = 0x200, v2 = 0x201, v3 = 0x301
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:9, nfmt:4, 0
; expect: v0 = 3, v1 = 6, v2 = 6, v3 = 3
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:12, nfmt:4, 0
; expect: v0 = 0x1803, v1 = 0xc060, v2 = 1, v3 = 2
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:13, nfmt:7, 4
; expect: v0 = 0x20001, v1 = 3, v2 = 4, v3 = 1.0
tbuffer_load_format_xyzw v[0:3], off, s[0:3], dfmt:14, nfmt:4, 0
; expect: v0 = 0xc0601803, v1 = 0x20001, v2 = 3, v3 = 4

; Stores round and saturate, and write no more than the element.
; given: s[0:1] = memory, s[2:3] = 64, exec = 1, memory[0] = [8 of -1]
; given: v0 = 0.25, v1 = -2.0, v2 = 1.0, v3 = 3.0
tbuffer_store_format_x v0, off, s[0:3], dfmt:1, nfmt:0, 0
tbuffer_store_format_xy v[0:1], off, s[0:3], dfmt:5, nfmt:7, 4
tbuffer_store_format_xyzw v[0:3], off, s[0:3], dfmt:10, nfmt:1, 8
tbuffer_store_format_xyz v[0:2], off, s[0:3], dfmt:13, nfmt:7, 12
; expect: memory[0] = [0xffffff40, 0xc0003400, 0x7f7f8120, 0.25, -2.0, 1.0, -1]

; With d16, each register holds one component in its low half.
; given: s[0:1] = memory, s[2:3] = 64, memory[0] = [1.0, -2.0, 0.5, 3.0]
tbuffer_load_format_d16_x v0, off, s[0:3], dfmt:4, nfmt:7, 12
tbuffer_load_format_d16_xy v[1:2], off, s[0:3], dfmt:5, nfmt:5, 4
tbuffer_load_format_d16_xyz v[3:5], off, s[0:3], dfmt:13, nfmt:7, 4
tbuffer_load_format_d16_xyzw v[6:9], off, s[0:3], dfmt:14, nfmt:7, 0
; expect: v0 = 3.0h, v1 = 0, v2 = 0xc000, v3 = -2.0h, v4 = 0.5h, v5 = 3.0h
; expect: v6 = 1.0h, v7 = -2.0h, v8 = 0.5h, v9 = 3.0h
tbuffer_store_format_d16_x v7, off, s[0:3], dfmt:4, nfmt:7, 16
tbuffer_store_format_d16_xy v[6:7], off, s[0:3], dfmt:5, nfmt:7, 20
tbuffer_store_format_d16_xyz v[6:8], off, s[0:3], dfmt:13, nfmt:7, 24
tbuffer_store_format_d16_xyzw v[6:9], off, s[0:3], dfmt:10, nfmt:0, 36
; expect: memory[16] = [-2.0, 0xc0003c00, 1.0, -2.0, 0.5, 0xff8000ff]

; The resource has four halves, and selects the third, the first, zero and one.
; given: s[0:1] = memory, s2 = 12, s3 = 0x67226, memory[0] = [0x40003c00, 0x44004200, 5, 6]
buffer_load_format_x v0, off, s[0:3], 0
buffer_load_format_xy v[1:2], off, s[0:3], 0
buffer_load_format_xyz v[3:5], off, s[0:3], 0
; expect: v0 = 3.0, v1 = 3.0, v2 = 1.0, v3 = 3.0, v4 = 1.0, v5 = 0.0
; An element that is partly out of range gives zeros, except where one is selected.
; given: v4 = [0, 8]
buffer_load_format_xyzw v[0:3], v4, s[0:3], 0 offen
; expect: v0 = [3.0, 0.0], v1 = [1.0, 0.0], v2 = 0.0, v3 = 1.0

; given: s[0:1] = memory, s2 = 64, s3 = 0x67226, memory[0] = [0x40003c00, 0x44004200]
buffer_load_format_d16_x v0, off, s[0:3], 0
buffer_load_format_d16_xy v[1:2], off, s[0:3], 0
buffer_load_format_d16_xyz v[3:5], off, s[0:3], 0
buffer_load_format_d16_xyzw v[6:9], off, s[0:3], 0
; expect: v0 = 3.0h, v1 = 3.0h, v2 = 1.0h, v3 = 3.0h, v4 = 1.0h, v5 = 0, v6 = 3.0h, v9 = 1.0h

; Stores through resources of one to four unsigned words.
; given: s[0:1] = memory, s2 = 64, v0 = 0x10001, v1 = 2, v2 = 3, v3 = 4, s3 = 0x24fac
buffer_store_format_x v0, off, s[0:3], 0
buffer_store_format_d16_x v0, off, s[0:3], 4
; given: s3 = 0x5cfac
buffer_store_format_xy v[0:1], off, s[0:3], 8
buffer_store_format_d16_xy v[0:1], off, s[0:3], 16
; expect: memory[0] = [0x10001, 1, 0x10001, 2, 1, 2, 0]
; given: s3 = 0x6cfac
buffer_store_format_xyz v[0:2], off, s[0:3], 0
buffer_store_format_d16_xyz v[0:2], off, s[0:3], 12
; given: s3 = 0x74fac
buffer_store_format_xyzw v[0:3], off, s[0:3], 24
buffer_store_format_d16_xyzw v[0:3], off, s[0:3], 40
; expect: memory[0] = [0x10001, 2, 3, 1, 2, 3, 0x10001, 2, 3, 4, 1, 2, 3, 4, 0]

; given: s[0:1] = memory, s[2:3] = 64
tbuffer_load_format_x v0, off, s[0:3], dfmt:1, nfmt:7, 0
; stops: has a format that does not exist
