; Scalar logic, shifts, bit fields and searches for a bit.
; arch: gfx803

; Logic on 32 bits sets SCC for a result that is not zero.
; given: s0 = 0xff00cccc, s2 = 0xf0f0aaaa, s4 = 0, s6 = -1
s_and_b32 s8, s0, s2
; expect: s8 = 0xf0008888, scc = 1
s_and_b32 s8, s4, s4
; expect: s8 = 0, scc = 0
s_or_b32 s8, s0, s2
; expect: s8 = 0xfff0eeee, scc = 1
s_or_b32 s8, s4, s4
; expect: s8 = 0, scc = 0
s_xor_b32 s8, s0, s2
; expect: s8 = 267413094, scc = 1
s_xor_b32 s8, s4, s4
; expect: s8 = 0, scc = 0
s_andn2_b32 s8, s0, s2
; expect: s8 = 251675716, scc = 1
s_andn2_b32 s8, s4, s4
; expect: s8 = 0, scc = 0
s_orn2_b32 s8, s0, s2
; expect: s8 = 0xff0fdddd, scc = 1
s_orn2_b32 s8, s4, s6
; expect: s8 = 0, scc = 0
s_nand_b32 s8, s0, s2
; expect: s8 = 268400503, scc = 1
s_nand_b32 s8, s6, s6
; expect: s8 = 0, scc = 0
s_nor_b32 s8, s0, s2
; expect: s8 = 987409, scc = 1
s_nor_b32 s8, s4, s6
; expect: s8 = 0, scc = 0
s_xnor_b32 s8, s0, s2
; expect: s8 = 0xf00f9999, scc = 1
s_xnor_b32 s8, s4, s6
; expect: s8 = 0, scc = 0
s_not_b32 s8, s0
; expect: s8 = 16724787, scc = 1
s_not_b32 s8, s6
; expect: s8 = 0, scc = 0

; Logic on 64 bits sets SCC for a result that is not zero.
; given: s[0:1] = 0xff00cccc00000000, s[2:3] = 0xf0f0aaaa0000ffff, s[4:5] = 0, s[6:7] = -1
s_and_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 0xf000888800000000, scc = 1
s_and_b64 s[8:9], s[4:5], s[4:5]
; expect: s[8:9] = 0, scc = 0
s_or_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 0xfff0eeee0000ffff, scc = 1
s_or_b64 s[8:9], s[4:5], s[4:5]
; expect: s[8:9] = 0, scc = 0
s_xor_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 1148530493252239359, scc = 1
s_xor_b64 s[8:9], s[4:5], s[4:5]
; expect: s[8:9] = 0, scc = 0
s_andn2_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 1080938969417383936, scc = 1
s_andn2_b64 s[8:9], s[4:5], s[4:5]
; expect: s[8:9] = 0, scc = 0
s_orn2_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 0xff0fddddffff0000, scc = 1
s_orn2_b64 s[8:9], s[4:5], s[6:7]
; expect: s[8:9] = 0, scc = 0
s_nand_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 1152771386909917183, scc = 1
s_nand_b64 s[8:9], s[6:7], s[6:7]
; expect: s[8:9] = 0, scc = 0
s_nor_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 4240893657677824, scc = 1
s_nor_b64 s[8:9], s[4:5], s[6:7]
; expect: s[8:9] = 0, scc = 0
s_xnor_b64 s[8:9], s[0:1], s[2:3]
; expect: s[8:9] = 0xf00f9999ffff0000, scc = 1
s_xnor_b64 s[8:9], s[4:5], s[6:7]
; expect: s[8:9] = 0, scc = 0
s_not_b64 s[8:9], s[0:1]
; expect: s[8:9] = 71832417492533247, scc = 1
s_not_b64 s[8:9], s[6:7]
; expect: s[8:9] = 0, scc = 0

; These save EXEC, and then combine the source with it.
; given: s[0:1] = 0xff00cccc0000f000
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_and_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 0xf00088880000f000, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_or_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 0xfff0eeee0000ffff, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_xor_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 1148530493252177919, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_andn2_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 1080938969417383936, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_orn2_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 0xff0fddddfffff000, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_nand_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 1152771386909855743, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_nor_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 4240893657677824, scc = 1
; given: exec = 0xf0f0aaaa0000ffff, s[2:3] = 0, scc = 0
s_xnor_saveexec_b64 s[2:3], s[0:1]
; expect: s[2:3] = 0xf0f0aaaa0000ffff, exec = 0xf00f9999fffff000, scc = 1
; given: exec = 0xf, s[0:1] = 0xf0
s_and_saveexec_b64 s[0:1], s[0:1]
; expect: s[0:1] = 0xf, exec = 0, scc = 0

; A shift of 32 bits takes its count modulo 32.
; given: s0 = 0x87654320, s2 = 4, s3 = 63, s4 = 32
s_lshl_b32 s8, s0, s2
; expect: s8 = 1985229312, scc = 1
s_lshl_b32 s8, s0, s3
; expect: s8 = 0, scc = 0
s_lshl_b32 s8, s0, s4
; expect: s8 = 0x87654320, scc = 1
s_lshr_b32 s8, s0, s2
; expect: s8 = 141972530, scc = 1
s_lshr_b32 s8, s0, s3
; expect: s8 = 1, scc = 1
s_lshr_b32 s8, s0, s4
; expect: s8 = 0x87654320, scc = 1
s_ashr_i32 s8, s0, s2
; expect: s8 = 0xf8765432, scc = 1
s_ashr_i32 s8, s0, s3
; expect: s8 = -1, scc = 1
s_ashr_i32 s8, s0, s4
; expect: s8 = 0x87654320, scc = 1

; Fields of 32 bits: the offset is in the low half of the second source, and the width above.
; given: s0 = 0x87654320
; given: s2 = 0x80004
s_bfe_u32 s8, s0, s2
; expect: s8 = 50, scc = 1
s_bfe_i32 s8, s0, s2
; expect: s8 = 50, scc = 1
; given: s2 = 0x80018
s_bfe_u32 s8, s0, s2
; expect: s8 = 135, scc = 1
s_bfe_i32 s8, s0, s2
; expect: s8 = 0xffffff87, scc = 1
; given: s2 = 0xc001c
s_bfe_u32 s8, s0, s2
; expect: s8 = 8, scc = 1
s_bfe_i32 s8, s0, s2
; expect: s8 = -8, scc = 1
; given: s2 = 0x8
s_bfe_u32 s8, s0, s2
; expect: s8 = 0, scc = 0
s_bfe_i32 s8, s0, s2
; expect: s8 = 0, scc = 0
; given: s2 = 0x200028
s_bfe_u32 s8, s0, s2
; expect: s8 = 8873283, scc = 1
s_bfe_i32 s8, s0, s2
; expect: s8 = 0xff876543, scc = 1
; given: s2 = 0x7f0000
s_bfe_u32 s8, s0, s2
; expect: s8 = 0x87654320, scc = 1
s_bfe_i32 s8, s0, s2
; expect: s8 = 0x87654320, scc = 1
; given: s2 = 5, s3 = 24
s_bfm_b32 s8, s2, s3
; expect: s8 = 520093696
; given: s2 = 63, s3 = 36
s_bfm_b32 s8, s2, s3
; expect: s8 = -16
; given: s2 = 32, s3 = 3
s_bfm_b32 s8, s2, s3
; expect: s8 = 0

; Single bits of 32, by a number that is taken modulo 32.
; given: s0 = 0xf0, s2 = 4, s3 = 63
s_bitcmp0_b32 s0, s2
; expect: scc = 0
s_bitcmp1_b32 s0, s2
; expect: scc = 1
s_bitcmp0_b32 s0, s3
; expect: scc = 1
s_bitcmp1_b32 s0, s3
; expect: scc = 0
s_bitset1_b32 s0, s3
; expect: s0 = 0x800000f0, scc = 0
s_bitset1_b32 s0, s2
; expect: s0 = 0x800000f0, scc = 0
s_bitset0_b32 s0, s2
; expect: s0 = 0x800000e0, scc = 0
s_bitset0_b32 s0, s2
; expect: s0 = 0x800000e0, scc = 0
s_bitset0_b32 s0, s3
; expect: s0 = 224, scc = 0

; Counts and searches in 32 bits. A search that finds nothing gives -1.
; given: s0 = 15733248, s2 = 0, s4 = -1, s6 = 0xfff0e0ff
s_bcnt0_i32_b32 s10, s0
; expect: s10 = 26, scc = 1
s_bcnt0_i32_b32 s10, s2
; expect: s10 = 32, scc = 1
s_bcnt0_i32_b32 s10, s4
; expect: s10 = 0, scc = 0
s_bcnt1_i32_b32 s10, s0
; expect: s10 = 6, scc = 1
s_bcnt1_i32_b32 s10, s2
; expect: s10 = 0, scc = 0
s_bcnt1_i32_b32 s10, s4
; expect: s10 = 32, scc = 1
s_ff0_i32_b32 s10, s0
; expect: s10 = 0
s_ff0_i32_b32 s10, s2
; expect: s10 = 0
s_ff0_i32_b32 s10, s4
; expect: s10 = -1
s_ff0_i32_b32 s10, s6
; expect: s10 = 8
s_ff1_i32_b32 s10, s0
; expect: s10 = 9
s_ff1_i32_b32 s10, s2
; expect: s10 = -1
s_ff1_i32_b32 s10, s4
; expect: s10 = 0
s_flbit_i32_b32 s10, s0
; expect: s10 = 8
s_flbit_i32_b32 s10, s2
; expect: s10 = -1
s_flbit_i32_b32 s10, s4
; expect: s10 = 0
s_flbit_i32_b32 s10, s6
; expect: s10 = 0
s_flbit_i32 s10, s0
; expect: s10 = 8
s_flbit_i32 s10, s2
; expect: s10 = -1
s_flbit_i32 s10, s4
; expect: s10 = -1
s_flbit_i32 s10, s6
; expect: s10 = 12
s_brev_b32 s10, s0
; expect: s10 = 4722432
s_brev_b32 s10, s2
; expect: s10 = 0
s_wqm_b32 s10, s0
; expect: s10 = 15793920, scc = 1
s_wqm_b32 s10, s2
; expect: s10 = 0, scc = 0
s_quadmask_b32 s10, s0
; expect: s10 = 44, scc = 1
s_quadmask_b32 s10, s2
; expect: s10 = 0, scc = 0
s_quadmask_b32 s10, s4
; expect: s10 = 255, scc = 1

; A shift of 64 bits takes its count modulo 64.
; given: s[0:1] = 0x8765432112345670, s2 = 4, s3 = 127, s4 = 64
s_lshl_b64 s[8:9], s[0:1], s2
; expect: s[8:9] = 8526495043706775296, scc = 1
s_lshl_b64 s[8:9], s[0:1], s3
; expect: s[8:9] = 0, scc = 0
s_lshl_b64 s[8:9], s[0:1], s4
; expect: s[8:9] = 0x8765432112345670, scc = 1
s_lshr_b64 s[8:9], s[0:1], s2
; expect: s[8:9] = 609767373567903079, scc = 1
s_lshr_b64 s[8:9], s[0:1], s3
; expect: s[8:9] = 1, scc = 1
s_lshr_b64 s[8:9], s[0:1], s4
; expect: s[8:9] = 0x8765432112345670, scc = 1
s_ashr_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0xf876543211234567, scc = 1
s_ashr_i64 s[8:9], s[0:1], s3
; expect: s[8:9] = -1, scc = 1
s_ashr_i64 s[8:9], s[0:1], s4
; expect: s[8:9] = 0x8765432112345670, scc = 1

; Fields of 64 bits: the offset is in the low half of the second source, and the width above.
; given: s[0:1] = 0x8765432112345670
; given: s2 = 0x80004
s_bfe_u64 s[8:9], s[0:1], s2
; expect: s[8:9] = 103, scc = 1
s_bfe_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = 103, scc = 1
; given: s2 = 0x80038
s_bfe_u64 s[8:9], s[0:1], s2
; expect: s[8:9] = 135, scc = 1
s_bfe_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0xffffffffffffff87, scc = 1
; given: s2 = 0xc003c
s_bfe_u64 s[8:9], s[0:1], s2
; expect: s[8:9] = 8, scc = 1
s_bfe_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = -8, scc = 1
; given: s2 = 0x8
s_bfe_u64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0, scc = 0
s_bfe_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0, scc = 0
; given: s2 = 0x400048
s_bfe_u64 s[8:9], s[0:1], s2
; expect: s[8:9] = 38110460847993942, scc = 1
s_bfe_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0xff87654321123456, scc = 1
; given: s2 = 0x7f0000
s_bfe_u64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0x8765432112345670, scc = 1
s_bfe_i64 s[8:9], s[0:1], s2
; expect: s[8:9] = 0x8765432112345670, scc = 1
; given: s2 = 5, s3 = 56
s_bfm_b64 s[8:9], s2, s3
; expect: s[8:9] = 2233785415175766016
; given: s2 = 127, s3 = 68
s_bfm_b64 s[8:9], s2, s3
; expect: s[8:9] = -16
; given: s2 = 64, s3 = 3
s_bfm_b64 s[8:9], s2, s3
; expect: s[8:9] = 0

; Single bits of 64, by a number that is taken modulo 64.
; given: s[0:1] = 0xf0, s2 = 4, s3 = 127
s_bitcmp0_b64 s[0:1], s2
; expect: scc = 0
s_bitcmp1_b64 s[0:1], s2
; expect: scc = 1
s_bitcmp0_b64 s[0:1], s3
; expect: scc = 1
s_bitcmp1_b64 s[0:1], s3
; expect: scc = 0
s_bitset1_b64 s[0:1], s3
; expect: s[0:1] = 0x80000000000000f0, scc = 0
s_bitset1_b64 s[0:1], s2
; expect: s[0:1] = 0x80000000000000f0, scc = 0
s_bitset0_b64 s[0:1], s2
; expect: s[0:1] = 0x80000000000000e0, scc = 0
s_bitset0_b64 s[0:1], s2
; expect: s[0:1] = 0x80000000000000e0, scc = 0
s_bitset0_b64 s[0:1], s3
; expect: s[0:1] = 224, scc = 0

; Counts and searches in 64 bits. A search that finds nothing gives -1.
; given: s[0:1] = 67573785619857408, s[2:3] = 0, s[4:5] = -1, s[6:7] = 0xfffffffffff0e0ff
; given: s[8:9] = 0xff0ffff7ffffffff
s_bcnt0_i32_b64 s10, s[0:1]
; expect: s10 = 58, scc = 1
s_bcnt0_i32_b64 s10, s[2:3]
; expect: s10 = 64, scc = 1
s_bcnt0_i32_b64 s10, s[4:5]
; expect: s10 = 0, scc = 0
s_bcnt1_i32_b64 s10, s[0:1]
; expect: s10 = 6, scc = 1
s_bcnt1_i32_b64 s10, s[2:3]
; expect: s10 = 0, scc = 0
s_bcnt1_i32_b64 s10, s[4:5]
; expect: s10 = 64, scc = 1
s_ff0_i32_b64 s10, s[0:1]
; expect: s10 = 0
s_ff0_i32_b64 s10, s[2:3]
; expect: s10 = 0
s_ff0_i32_b64 s10, s[4:5]
; expect: s10 = -1
s_ff0_i32_b64 s10, s[6:7]
; expect: s10 = 8
s_ff0_i32_b64 s10, s[8:9]
; expect: s10 = 35
s_ff1_i32_b64 s10, s[0:1]
; expect: s10 = 41
s_ff1_i32_b64 s10, s[2:3]
; expect: s10 = -1
s_ff1_i32_b64 s10, s[4:5]
; expect: s10 = 0
s_flbit_i32_b64 s10, s[0:1]
; expect: s10 = 8
s_flbit_i32_b64 s10, s[2:3]
; expect: s10 = -1
s_flbit_i32_b64 s10, s[4:5]
; expect: s10 = 0
s_flbit_i32_b64 s10, s[6:7]
; expect: s10 = 0
s_flbit_i32_b64 s10, s[8:9]
; expect: s10 = 0
s_flbit_i32_i64 s10, s[0:1]
; expect: s10 = 8
s_flbit_i32_i64 s10, s[2:3]
; expect: s10 = -1
s_flbit_i32_i64 s10, s[4:5]
; expect: s10 = -1
s_flbit_i32_i64 s10, s[6:7]
; expect: s10 = 44
s_flbit_i32_i64 s10, s[8:9]
; expect: s10 = 8
s_brev_b64 s[10:11], s[0:1]
; expect: s[10:11] = 4722432
s_brev_b64 s[10:11], s[2:3]
; expect: s[10:11] = 0
s_wqm_b64 s[10:11], s[0:1]
; expect: s[10:11] = 67834369875640320, scc = 1
s_wqm_b64 s[10:11], s[2:3]
; expect: s[10:11] = 0, scc = 0
s_quadmask_b64 s[10:11], s[0:1]
; expect: s[10:11] = 11264, scc = 1
s_quadmask_b64 s[10:11], s[2:3]
; expect: s[10:11] = 0, scc = 0
s_quadmask_b64 s[10:11], s[4:5]
; expect: s[10:11] = 65535, scc = 1

; Views of 8 and 16 bits.
; given: s0 = 0x12347f80, s1 = 0x1234807f
s_sext_i32_i8 s4, s0
s_sext_i32_i8 s5, s1
s_sext_i32_i16 s6, s0
s_sext_i32_i16 s7, s1
; expect: s[4:7] = [-128, 127, 0x7f80, 0xffff807f]
