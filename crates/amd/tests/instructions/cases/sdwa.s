; Bytes and halves as the operands of vector instructions.
; arch: gfx803

; Each part of a source, extended with zeros or with its sign.
; given: v0 = 0x8172e354
v_mov_b32_sdwa v1, v0 src0_sel:BYTE_0
v_mov_b32_sdwa v2, v0 src0_sel:BYTE_1
v_mov_b32_sdwa v3, v0 src0_sel:BYTE_2
v_mov_b32_sdwa v4, v0 src0_sel:BYTE_3
v_mov_b32_sdwa v5, v0 src0_sel:WORD_0
v_mov_b32_sdwa v6, v0 src0_sel:WORD_1
; expect: v1 = 0x54, v2 = 0xe3, v3 = 0x72, v4 = 0x81, v5 = 0xe354, v6 = 0x8172
v_mov_b32_sdwa v1, sext(v0) src0_sel:BYTE_0
v_mov_b32_sdwa v2, sext(v0) src0_sel:BYTE_1
v_mov_b32_sdwa v3, sext(v0) src0_sel:WORD_1
v_mov_b32_sdwa v4, sext(v0) src0_sel:DWORD
v_add_u32_sdwa v5, vcc, v0, sext(v0) src0_sel:BYTE_2 src1_sel:BYTE_3
; expect: v1 = 0x54, v2 = 0xffffffe3, v3 = 0xffff8172, v4 = 0x8172e354, v5 = -13, vcc = 0

; Each part of a destination, with the rest cleared, extended or kept.
; given: v0 = 0x1270ab, v1 = 0x11223344, v2 = 0x11223344, v3 = 0x11223344, v4 = -1, v5 = -1, v6 = -1
v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE
v_mov_b32_sdwa v2, v0 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE
v_mov_b32_sdwa v3, v0 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE
v_mov_b32_sdwa v4, v0 dst_sel:BYTE_0 dst_unused:UNUSED_PAD
v_mov_b32_sdwa v5, v0 dst_sel:BYTE_2 dst_unused:UNUSED_SEXT
v_mov_b32_sdwa v6, v0 dst_sel:WORD_1 dst_unused:UNUSED_PAD
; expect: v1 = 0x1122ab44, v2 = 0x112270ab, v3 = 0xab223344
; expect: v4 = 0xab, v5 = 0xffab0000, v6 = 0x70ab0000

; Two halves in a word, with modifiers, in the lanes that run.
; given: v0 = 0xc0003c00, v1 = 0x42003400, v2 = 0x12345678, exec = 1
v_mul_f16_sdwa v2, |v0|, -v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_0
; expect: v2 = [0xb8005678, 63 of 0x12345678]
v_add_f16_sdwa v3, v0, v1 clamp dst_sel:DWORD src0_sel:WORD_0 src1_sel:WORD_1
v_cvt_f32_f16_sdwa v4, v1 src0_sel:WORD_1
; expect: v3 = [1.0h, 63 of 0], v4 = [3.0, 63 of 0]

; given: v0 = [0xff01, 0x0102], v1 = 0x50000
v_cmp_lt_i32_sdwa vcc, sext(v0), v1 src0_sel:BYTE_1 src1_sel:BYTE_0
; expect: vcc = 0x5555555555555555
v_cndmask_b32_sdwa v2, v0, v1, vcc dst_sel:DWORD src0_sel:BYTE_0 src1_sel:WORD_1
; expect: v2 = [5, 2]
