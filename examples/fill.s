; Thread i of one block writes first + i to out[i].
;
;   wavelift run examples/fill.s --grid 1 --block 8 out:numbers.npy:u32:8 u32:100

.amdgcn_target "amdgcn-amd-amdhsa--gfx803"

.text
.globl fill
.p2align 8
.type fill,@function
fill:                                   ; s[0:1] points to the arguments, and v0 is i
  s_load_dwordx2 s[2:3], s[0:1], 0      ; out
  s_load_dword s4, s[0:1], 8            ; first
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, s3
  v_add_u32 v1, vcc, s2, v1
  v_addc_u32 v2, vcc, 0, v2, vcc
  v_add_u32 v0, vcc, s4, v0
  flat_store_dword v[1:2], v0
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel fill
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 12
  .amdhsa_next_free_vgpr 3
  .amdhsa_next_free_sgpr 5
.end_amdhsa_kernel
