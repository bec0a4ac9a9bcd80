# Macros, conditions, expressions and the looser spellings of operands.
.amdgcn_target "amdgcn-amd-amdhsa--gfx803"
.set base, 4
width = 2 * (1 + 1) << 1 | 1        // 9: `|` binds tighter than `+`

.macro load to, from:req, step=4
  s_load_dword s[\to], s[\from:\from+1], \step * width
  .if \step > 4
    s_nop \step
  .elseif \step == 4
    .ifdef base
      s_nop 1
    .endif
  .else
    s_nop 2
  .endif
.endm

.macro spin count
again\@: s_sub_u32 s0, s0, \count
  s_cbranch_scc0 again\@
.endm

.text
.globl hand
.p2align 8
.type hand,@function
hand:
  load 8, base
  load 9 base 8
  load to=10, from=base + 2, step=0
  spin 1
  spin 2 + 3
  index = 0
  .rept 3
    v_mov_b32 v[index], index - 2   ; a comment, é
    index = index + 1
  .endr
  .irp kind, add, sub
    v_\kind\()_f32 v1, /* inside */ -|v2|, v3
  .endr
1: s_cbranch_vccz 1f /* across
  lines */
  s_branch 1b
1: s_mov_b32 s1, end - hand
  s_mov_b32 s2, (end - hand) / 4 + 0b11 + 017 + ~0x10
  V_MOV_B32 v0, -1.5e3
  v_add_f32 v0, neg(1.0), v0
  v_add_f32 v0, -abs(1.5), v0
  v_add_f32 v0, v0, s1
  v_add_f32 v0, abs(v0), v1 div:2
  v_add_f16 v0, -17, v0
  v_add_u16 v0, -17, v0
  v_ceil_f64 v[0:1], 3.0
  v_cmp_eq_f32 v0, v1
  v_cndmask_b32 v0, v0, v1
  v_mov_b32_sdwa v0, v1
  v_mov_b32 v0, v1 row_shl:1 bound_ctrl:0
  v_add_u32 v0, vcc, sext(v1), v2 src0_sel:BYTE_1
  v_mul_lo_u32_e64 v0, v1, v2
  v_madak_f32 v0, 5.5, v1, 5.5
  v_writelane_b32 v0, s1, m0
  s_mov_b64 [s0,s1], exec
  s_load_dword s0, s[0:1]
  s_waitcnt vmcnt(0) & lgkmcnt_sat(99)
  s_waitcnt 0
  s_getreg_b32 s0, hwreg(1, base, 2)
  tbuffer_load_format_x v0, off, s[0:3], dfmt:4, nfmt:2, s1
  image_sample v[0:1], v[2:4], s[0:7], s[8:11] dmask:0x3
  .p2align 5
  s_endpgm
end:
  .size hand, . - hand

.rodata
.p2align 6
.amdhsa_kernel hand
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size max(later, 8)
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.end_amdhsa_kernel
later = 256
  .byte -1, 255
  .balign 4, 0xaa
  .fill 2, 2, 0x1234
  .float 1.5
  .double -2.0
  .ascii "a;b//\x41\101"
  .quad end - hand
