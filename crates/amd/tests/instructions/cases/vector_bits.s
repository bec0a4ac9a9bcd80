; Vector logic, shifts, bit fields and searches for a bit.
; arch: gfx803

; given: v0 = [0xff00cccc, 0], v1 = [0xf0f0aaaa, -1], v2 = [305419896, 7]
v_mov_b32 v8, v0
; expect: v8 = [0xff00cccc, 0]
v_not_b32 v8, v0
; expect: v8 = [16724787, -1]
v_and_b32 v8, v0, v1
; expect: v8 = [0xf0008888, 0]
v_or_b32 v8, v0, v1
; expect: v8 = [0xfff0eeee, -1]
v_xor_b32 v8, v0, v1
; expect: v8 = [267413094, -1]
v_bfi_b32 v8, v0, v1, v2
; expect: v8 = [0xf0349ab8, 7]

; The count comes first, and is taken modulo 32.
; given: v0 = [0, 4, 31, 52], v1 = [0x87654321, 0x87654321, 0x87654321, 1135780240]
v_lshlrev_b32 v8, v0, v1
; expect: v8 = [0x87654321, 1985229328, 0x80000000, 419430400]
v_lshrrev_b32 v8, v0, v1
; expect: v8 = [0x87654321, 141972530, 1, 1083]
v_ashrrev_i32 v8, v0, v1
; expect: v8 = [0x87654321, 0xf8765432, -1, 1083]

; The count comes first, and is taken modulo 64.
; given: v0 = [0, 4, 63, 100]
; given: v[2:3] = [0x8765432112345678, 0x8765432112345678, 0x8765432112345678, 4878138988543224636]
v_lshlrev_b64 v[8:9], v0, v[2:3]
; expect: v[8:9] = [0x8765432112345678, 8526495043706775424, 0, 0x91a2b3c000000000]
v_lshrrev_b64 v[8:9], v0, v[2:3]
; expect: v[8:9] = [0x8765432112345678, 609767373567903079, 1, 70986265]
v_ashrrev_i64 v[8:9], v0, v[2:3]
; expect: v[8:9] = [0x8765432112345678, 0xf876543211234567, -1, 70986265]

; Offsets and widths are taken modulo 32.
; given: v0 = [0x87654b21, 0x87654b21, 0x87654b21, 0x87654b21, 0x87654b21, 0x87654b21]
; given: v1 = [4, 8, 28, 4, 36, 0], v2 = [8, 4, 12, 0, 33, 32]
v_bfe_u32 v8, v0, v1, v2
; expect: v8 = [178, 11, 8, 0, 0, 0]
v_bfe_i32 v8, v0, v1, v2
; expect: v8 = [-78, -5, -8, 0, 0, 0]

; given: v0 = [5, 0, 31, 33], v1 = [8, 3, 4, 63]
v_bfm_b32 v8, v0, v1
; expect: v8 = [7936, 0, -16, 0x80000000]

; given: v0 = [287454020, 287454020, 287454020, 287454020, 287454020]
; given: v1 = [1432778632, 1432778632, 1432778632, 1432778632, 1432778632], v2 = [0, 1, 3, 31, 38]
v_alignbit_b32 v8, v0, v1, v2
; expect: v8 = [1432778632, 716389316, 0x8aaccef1, 574908040, 290822622]
v_alignbyte_b32 v8, v0, v1, v2
; expect: v8 = [1432778632, 1146447479, 573785173, 573785173, 860116326]

; Selectors 8 to 11 repeat a sign, 12 gives zeros, and more give ones.
; given: v0 = [0x81223344, 0x81223344, 0x81223344, 0x81223344, 287486788]
; given: v1 = [1432782728, 1432782728, 1432782728, 1432782728, 0xd5667788]
; given: v2 = [66051, 67438087, 185207048, 0x800d0c00, 185207048]
v_perm_b32 v8, v0, v1, v2
; expect: v8 = [0x88876655, 1144201857, 0xff0000ff, 0xffff0088, 16776960]

; A flag that goes through a register, and a thread's number in a wide index.
; given: v0 = lane, v[2:3] = 0x123456789, s[0:1] = 0xff, s[2:3] = 0xf0f0
v_cndmask_b32 v1, 2, 3, s[0:1]
v_cndmask_b32 v1, 1, v1, s[2:3]
v_and_b32 v1, 1, v1
v_cmp_eq_u32 vcc, 1, v1
v_lshlrev_b64 v[2:3], 6, v[2:3]
v_or_b32 v2, v0, v2
v_lshrrev_b64 v[4:5], 0, v[2:3]
; expect: vcc = 0xffffffffffff0fff, v[4:5] = 0x123456789 * 64 + lane

; A search that finds nothing gives -1.
; given: v0 = [0, -1, 1, 0x80000000, 15733248, 0xfff0e0ff], v1 = [0, 1, 2, 3, 4, -1]
v_bfrev_b32 v8, v0
; expect: v8 = [0, -1, 0x80000000, 1, 4722432, 0xff070fff]
v_ffbl_b32 v8, v0
; expect: v8 = [-1, 0, 0, 31, 9, 0]
v_ffbh_u32 v8, v0
; expect: v8 = [-1, 0, 31, 0, 8, 0]
v_ffbh_i32 v8, v0
; expect: v8 = [-1, -1, 31, 1, 8, 12]
v_bcnt_u32_b32 v8, v0, v1
; expect: v8 = [0, 33, 3, 4, 10, 22]
