; A kernel without metadata, whose arguments therefore lie at their natural alignment.
.amdgcn_target "amdgcn-amd-amdhsa--gfx803"

; add_to_index(u32 amount, u32 *out)
.text
.p2align 8
.globl add_to_index
.type add_to_index, @function
add_to_index:
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, s7
    v_add_u32 v1, vcc, s6, v1
    v_addc_u32 v2, vcc, 0, v2, vcc
    v_add_u32 v0, vcc, s4, v0
    flat_store_dword v[1:2], v0
    s_endpgm

.section .rodata
.p2align 6
.amdhsa_kernel add_to_index
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.data
.p2align 2
.globl table
.type table, @object
.size table, 8
table:
    .long 7, 9
