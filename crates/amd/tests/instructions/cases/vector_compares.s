; Every vector comparison. A `cmpx` also writes EXEC, and a lane that does not run gives zero.
; arch: gfx803

; The lanes are less, equal, greater and unordered, twice.
; given: v0 = [-1.5h, -0.0h, infh, nanh, 1.0h, 2.5h, -1.0h, 2.0h]
; given: v2 = [1.0h, 0.0h, 2.5h, 1.0h, 2.0h, 2.5h, -infh, nanh], vcc = 1
v_cmp_f_f16 vcc, v0, v2
; expect: vcc = 0
v_cmp_lt_f16 s[0:1], v0, v2
; expect: s[0:1] = 1229782938247303441
v_cmp_eq_f16 vcc, v0, v2
; expect: vcc = 2459565876494606882
v_cmp_le_f16 s[0:1], v0, v2
; expect: s[0:1] = 3689348814741910323
v_cmp_gt_f16 vcc, v0, v2
; expect: vcc = 4919131752989213764
v_cmp_lg_f16 s[0:1], v0, v2
; expect: s[0:1] = 6148914691236517205
v_cmp_ge_f16 vcc, v0, v2
; expect: vcc = 7378697629483820646
v_cmp_o_f16 s[0:1], v0, v2
; expect: s[0:1] = 8608480567731124087
v_cmp_u_f16 vcc, v0, v2
; expect: vcc = 0x8888888888888888
v_cmp_nge_f16 s[0:1], v0, v2
; expect: s[0:1] = 0x9999999999999999
v_cmp_nlg_f16 vcc, v0, v2
; expect: vcc = 0xaaaaaaaaaaaaaaaa
v_cmp_ngt_f16 s[0:1], v0, v2
; expect: s[0:1] = 0xbbbbbbbbbbbbbbbb
v_cmp_nle_f16 vcc, v0, v2
; expect: vcc = 0xcccccccccccccccc
v_cmp_neq_f16 s[0:1], v0, v2
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_nlt_f16 vcc, v0, v2
; expect: vcc = 0xeeeeeeeeeeeeeeee
v_cmp_tru_f16 s[0:1], v0, v2
; expect: s[0:1] = -1
; expect: exec = -1

; given: v0 = [-1.5h, -0.0h, infh, nanh, 1.0h, 2.5h, -1.0h, 2.0h]
; given: v2 = [1.0h, 0.0h, 2.5h, 1.0h, 2.0h, 2.5h, -infh, nanh], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_f16 vcc, v0, v2
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_f16 s[0:1], v0, v2
; expect: s[0:1] = 18764998443025, exec = 18764998443025
s_mov_b64 exec, s[2:3]
v_cmpx_eq_f16 vcc, v0, v2
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_f16 s[0:1], v0, v2
; expect: s[0:1] = 56294995329075, exec = 56294995329075
s_mov_b64 exec, s[2:3]
v_cmpx_gt_f16 vcc, v0, v2
; expect: vcc = 75059993772100, exec = 75059993772100
s_mov_b64 exec, s[2:3]
v_cmpx_lg_f16 s[0:1], v0, v2
; expect: s[0:1] = 93824992215125, exec = 93824992215125
s_mov_b64 exec, s[2:3]
v_cmpx_ge_f16 vcc, v0, v2
; expect: vcc = 112589990658150, exec = 112589990658150
s_mov_b64 exec, s[2:3]
v_cmpx_o_f16 s[0:1], v0, v2
; expect: s[0:1] = 131354989101175, exec = 131354989101175
s_mov_b64 exec, s[2:3]
v_cmpx_u_f16 vcc, v0, v2
; expect: vcc = 150119987544200, exec = 150119987544200
s_mov_b64 exec, s[2:3]
v_cmpx_nge_f16 s[0:1], v0, v2
; expect: s[0:1] = 168884985987225, exec = 168884985987225
s_mov_b64 exec, s[2:3]
v_cmpx_nlg_f16 vcc, v0, v2
; expect: vcc = 187649984430250, exec = 187649984430250
s_mov_b64 exec, s[2:3]
v_cmpx_ngt_f16 s[0:1], v0, v2
; expect: s[0:1] = 206414982873275, exec = 206414982873275
s_mov_b64 exec, s[2:3]
v_cmpx_nle_f16 vcc, v0, v2
; expect: vcc = 225179981316300, exec = 225179981316300
s_mov_b64 exec, s[2:3]
v_cmpx_neq_f16 s[0:1], v0, v2
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_nlt_f16 vcc, v0, v2
; expect: vcc = 262709978202350, exec = 262709978202350
s_mov_b64 exec, s[2:3]
v_cmpx_tru_f16 s[0:1], v0, v2
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, greater and unordered, twice.
; given: v0 = [-1.5, -0.0, inf, nan, 1.0, 2.5, -1.0, 2.0]
; given: v2 = [1.0, 0.0, 2.5, 1.0, 2.0, 2.5, -inf, nan], vcc = 1
v_cmp_f_f32 vcc, v0, v2
; expect: vcc = 0
v_cmp_lt_f32 s[0:1], v0, v2
; expect: s[0:1] = 1229782938247303441
v_cmp_eq_f32 vcc, v0, v2
; expect: vcc = 2459565876494606882
v_cmp_le_f32 s[0:1], v0, v2
; expect: s[0:1] = 3689348814741910323
v_cmp_gt_f32 vcc, v0, v2
; expect: vcc = 4919131752989213764
v_cmp_lg_f32 s[0:1], v0, v2
; expect: s[0:1] = 6148914691236517205
v_cmp_ge_f32 vcc, v0, v2
; expect: vcc = 7378697629483820646
v_cmp_o_f32 s[0:1], v0, v2
; expect: s[0:1] = 8608480567731124087
v_cmp_u_f32 vcc, v0, v2
; expect: vcc = 0x8888888888888888
v_cmp_nge_f32 s[0:1], v0, v2
; expect: s[0:1] = 0x9999999999999999
v_cmp_nlg_f32 vcc, v0, v2
; expect: vcc = 0xaaaaaaaaaaaaaaaa
v_cmp_ngt_f32 s[0:1], v0, v2
; expect: s[0:1] = 0xbbbbbbbbbbbbbbbb
v_cmp_nle_f32 vcc, v0, v2
; expect: vcc = 0xcccccccccccccccc
v_cmp_neq_f32 s[0:1], v0, v2
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_nlt_f32 vcc, v0, v2
; expect: vcc = 0xeeeeeeeeeeeeeeee
v_cmp_tru_f32 s[0:1], v0, v2
; expect: s[0:1] = -1
; expect: exec = -1

; given: v0 = [-1.5, -0.0, inf, nan, 1.0, 2.5, -1.0, 2.0]
; given: v2 = [1.0, 0.0, 2.5, 1.0, 2.0, 2.5, -inf, nan], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_f32 vcc, v0, v2
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_f32 s[0:1], v0, v2
; expect: s[0:1] = 18764998443025, exec = 18764998443025
s_mov_b64 exec, s[2:3]
v_cmpx_eq_f32 vcc, v0, v2
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_f32 s[0:1], v0, v2
; expect: s[0:1] = 56294995329075, exec = 56294995329075
s_mov_b64 exec, s[2:3]
v_cmpx_gt_f32 vcc, v0, v2
; expect: vcc = 75059993772100, exec = 75059993772100
s_mov_b64 exec, s[2:3]
v_cmpx_lg_f32 s[0:1], v0, v2
; expect: s[0:1] = 93824992215125, exec = 93824992215125
s_mov_b64 exec, s[2:3]
v_cmpx_ge_f32 vcc, v0, v2
; expect: vcc = 112589990658150, exec = 112589990658150
s_mov_b64 exec, s[2:3]
v_cmpx_o_f32 s[0:1], v0, v2
; expect: s[0:1] = 131354989101175, exec = 131354989101175
s_mov_b64 exec, s[2:3]
v_cmpx_u_f32 vcc, v0, v2
; expect: vcc = 150119987544200, exec = 150119987544200
s_mov_b64 exec, s[2:3]
v_cmpx_nge_f32 s[0:1], v0, v2
; expect: s[0:1] = 168884985987225, exec = 168884985987225
s_mov_b64 exec, s[2:3]
v_cmpx_nlg_f32 vcc, v0, v2
; expect: vcc = 187649984430250, exec = 187649984430250
s_mov_b64 exec, s[2:3]
v_cmpx_ngt_f32 s[0:1], v0, v2
; expect: s[0:1] = 206414982873275, exec = 206414982873275
s_mov_b64 exec, s[2:3]
v_cmpx_nle_f32 vcc, v0, v2
; expect: vcc = 225179981316300, exec = 225179981316300
s_mov_b64 exec, s[2:3]
v_cmpx_neq_f32 s[0:1], v0, v2
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_nlt_f32 vcc, v0, v2
; expect: vcc = 262709978202350, exec = 262709978202350
s_mov_b64 exec, s[2:3]
v_cmpx_tru_f32 s[0:1], v0, v2
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, greater and unordered, twice.
; given: v[0:1] = [-1.5, -0.0, inf, nan, 1.0, 2.5, -1.0, 2.0]
; given: v[2:3] = [1.0, 0.0, 2.5, 1.0, 2.0, 2.5, -inf, nan], vcc = 1
v_cmp_f_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 0
v_cmp_lt_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 1229782938247303441
v_cmp_eq_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 2459565876494606882
v_cmp_le_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 3689348814741910323
v_cmp_gt_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 4919131752989213764
v_cmp_lg_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 6148914691236517205
v_cmp_ge_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 7378697629483820646
v_cmp_o_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 8608480567731124087
v_cmp_u_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 0x8888888888888888
v_cmp_nge_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0x9999999999999999
v_cmp_nlg_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 0xaaaaaaaaaaaaaaaa
v_cmp_ngt_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0xbbbbbbbbbbbbbbbb
v_cmp_nle_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 0xcccccccccccccccc
v_cmp_neq_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_nlt_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 0xeeeeeeeeeeeeeeee
v_cmp_tru_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = -1
; expect: exec = -1

; given: v[0:1] = [-1.5, -0.0, inf, nan, 1.0, 2.5, -1.0, 2.0]
; given: v[2:3] = [1.0, 0.0, 2.5, 1.0, 2.0, 2.5, -inf, nan], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 18764998443025, exec = 18764998443025
s_mov_b64 exec, s[2:3]
v_cmpx_eq_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 56294995329075, exec = 56294995329075
s_mov_b64 exec, s[2:3]
v_cmpx_gt_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 75059993772100, exec = 75059993772100
s_mov_b64 exec, s[2:3]
v_cmpx_lg_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 93824992215125, exec = 93824992215125
s_mov_b64 exec, s[2:3]
v_cmpx_ge_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 112589990658150, exec = 112589990658150
s_mov_b64 exec, s[2:3]
v_cmpx_o_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 131354989101175, exec = 131354989101175
s_mov_b64 exec, s[2:3]
v_cmpx_u_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 150119987544200, exec = 150119987544200
s_mov_b64 exec, s[2:3]
v_cmpx_nge_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 168884985987225, exec = 168884985987225
s_mov_b64 exec, s[2:3]
v_cmpx_nlg_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 187649984430250, exec = 187649984430250
s_mov_b64 exec, s[2:3]
v_cmpx_ngt_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 206414982873275, exec = 206414982873275
s_mov_b64 exec, s[2:3]
v_cmpx_nle_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 225179981316300, exec = 225179981316300
s_mov_b64 exec, s[2:3]
v_cmpx_neq_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_nlt_f64 vcc, v[0:1], v[2:3]
; expect: vcc = 262709978202350, exec = 262709978202350
s_mov_b64 exec, s[2:3]
v_cmpx_tru_f64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, and two whose order depends on the sign.
; given: v0 = [2147418113, 65541, 65535, 1], v2 = [2, 131077, 1, 32768], vcc = 1
v_cmp_f_i16 vcc, v0, v2
; expect: vcc = 0
v_cmp_lt_i16 s[0:1], v0, v2
; expect: s[0:1] = 6148914691236517205
v_cmp_eq_i16 vcc, v0, v2
; expect: vcc = 2459565876494606882
v_cmp_le_i16 s[0:1], v0, v2
; expect: s[0:1] = 8608480567731124087
v_cmp_gt_i16 vcc, v0, v2
; expect: vcc = 0x8888888888888888
v_cmp_ne_i16 s[0:1], v0, v2
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_ge_i16 vcc, v0, v2
; expect: vcc = 0xaaaaaaaaaaaaaaaa
v_cmp_t_i16 s[0:1], v0, v2
; expect: s[0:1] = -1
; expect: exec = -1

; given: v0 = [2147418113, 65541, 65535, 1], v2 = [2, 131077, 1, 32768], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_i16 vcc, v0, v2
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_i16 s[0:1], v0, v2
; expect: s[0:1] = 93824992215125, exec = 93824992215125
s_mov_b64 exec, s[2:3]
v_cmpx_eq_i16 vcc, v0, v2
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_i16 s[0:1], v0, v2
; expect: s[0:1] = 131354989101175, exec = 131354989101175
s_mov_b64 exec, s[2:3]
v_cmpx_gt_i16 vcc, v0, v2
; expect: vcc = 150119987544200, exec = 150119987544200
s_mov_b64 exec, s[2:3]
v_cmpx_ne_i16 s[0:1], v0, v2
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_ge_i16 vcc, v0, v2
; expect: vcc = 187649984430250, exec = 187649984430250
s_mov_b64 exec, s[2:3]
v_cmpx_t_i16 s[0:1], v0, v2
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, and two whose order depends on the sign.
; given: v0 = [2147418113, 65541, 65535, 1], v2 = [2, 131077, 1, 32768], vcc = 1
v_cmp_f_u16 vcc, v0, v2
; expect: vcc = 0
v_cmp_lt_u16 s[0:1], v0, v2
; expect: s[0:1] = 0x9999999999999999
v_cmp_eq_u16 vcc, v0, v2
; expect: vcc = 2459565876494606882
v_cmp_le_u16 s[0:1], v0, v2
; expect: s[0:1] = 0xbbbbbbbbbbbbbbbb
v_cmp_gt_u16 vcc, v0, v2
; expect: vcc = 4919131752989213764
v_cmp_ne_u16 s[0:1], v0, v2
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_ge_u16 vcc, v0, v2
; expect: vcc = 7378697629483820646
v_cmp_t_u16 s[0:1], v0, v2
; expect: s[0:1] = -1
; expect: exec = -1

; given: v0 = [2147418113, 65541, 65535, 1], v2 = [2, 131077, 1, 32768], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_u16 vcc, v0, v2
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_u16 s[0:1], v0, v2
; expect: s[0:1] = 168884985987225, exec = 168884985987225
s_mov_b64 exec, s[2:3]
v_cmpx_eq_u16 vcc, v0, v2
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_u16 s[0:1], v0, v2
; expect: s[0:1] = 206414982873275, exec = 206414982873275
s_mov_b64 exec, s[2:3]
v_cmpx_gt_u16 vcc, v0, v2
; expect: vcc = 75059993772100, exec = 75059993772100
s_mov_b64 exec, s[2:3]
v_cmpx_ne_u16 s[0:1], v0, v2
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_ge_u16 vcc, v0, v2
; expect: vcc = 112589990658150, exec = 112589990658150
s_mov_b64 exec, s[2:3]
v_cmpx_t_u16 s[0:1], v0, v2
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, and two whose order depends on the sign.
; given: v0 = [1, 5, -1, 1], v2 = [2, 5, 1, 0x80000000], vcc = 1
v_cmp_f_i32 vcc, v0, v2
; expect: vcc = 0
v_cmp_lt_i32 s[0:1], v0, v2
; expect: s[0:1] = 6148914691236517205
v_cmp_eq_i32 vcc, v0, v2
; expect: vcc = 2459565876494606882
v_cmp_le_i32 s[0:1], v0, v2
; expect: s[0:1] = 8608480567731124087
v_cmp_gt_i32 vcc, v0, v2
; expect: vcc = 0x8888888888888888
v_cmp_ne_i32 s[0:1], v0, v2
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_ge_i32 vcc, v0, v2
; expect: vcc = 0xaaaaaaaaaaaaaaaa
v_cmp_t_i32 s[0:1], v0, v2
; expect: s[0:1] = -1
; expect: exec = -1

; given: v0 = [1, 5, -1, 1], v2 = [2, 5, 1, 0x80000000], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_i32 vcc, v0, v2
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_i32 s[0:1], v0, v2
; expect: s[0:1] = 93824992215125, exec = 93824992215125
s_mov_b64 exec, s[2:3]
v_cmpx_eq_i32 vcc, v0, v2
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_i32 s[0:1], v0, v2
; expect: s[0:1] = 131354989101175, exec = 131354989101175
s_mov_b64 exec, s[2:3]
v_cmpx_gt_i32 vcc, v0, v2
; expect: vcc = 150119987544200, exec = 150119987544200
s_mov_b64 exec, s[2:3]
v_cmpx_ne_i32 s[0:1], v0, v2
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_ge_i32 vcc, v0, v2
; expect: vcc = 187649984430250, exec = 187649984430250
s_mov_b64 exec, s[2:3]
v_cmpx_t_i32 s[0:1], v0, v2
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, and two whose order depends on the sign.
; given: v0 = [1, 5, -1, 1], v2 = [2, 5, 1, 0x80000000], vcc = 1
v_cmp_f_u32 vcc, v0, v2
; expect: vcc = 0
v_cmp_lt_u32 s[0:1], v0, v2
; expect: s[0:1] = 0x9999999999999999
v_cmp_eq_u32 vcc, v0, v2
; expect: vcc = 2459565876494606882
v_cmp_le_u32 s[0:1], v0, v2
; expect: s[0:1] = 0xbbbbbbbbbbbbbbbb
v_cmp_gt_u32 vcc, v0, v2
; expect: vcc = 4919131752989213764
v_cmp_ne_u32 s[0:1], v0, v2
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_ge_u32 vcc, v0, v2
; expect: vcc = 7378697629483820646
v_cmp_t_u32 s[0:1], v0, v2
; expect: s[0:1] = -1
; expect: exec = -1

; given: v0 = [1, 5, -1, 1], v2 = [2, 5, 1, 0x80000000], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_u32 vcc, v0, v2
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_u32 s[0:1], v0, v2
; expect: s[0:1] = 168884985987225, exec = 168884985987225
s_mov_b64 exec, s[2:3]
v_cmpx_eq_u32 vcc, v0, v2
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_u32 s[0:1], v0, v2
; expect: s[0:1] = 206414982873275, exec = 206414982873275
s_mov_b64 exec, s[2:3]
v_cmpx_gt_u32 vcc, v0, v2
; expect: vcc = 75059993772100, exec = 75059993772100
s_mov_b64 exec, s[2:3]
v_cmpx_ne_u32 s[0:1], v0, v2
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_ge_u32 vcc, v0, v2
; expect: vcc = 112589990658150, exec = 112589990658150
s_mov_b64 exec, s[2:3]
v_cmpx_t_u32 s[0:1], v0, v2
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, and two whose order depends on the sign.
; given: v[0:1] = [8589934591, 21474836485, -1, 4294967301]
; given: v[2:3] = [8589934592, 21474836485, 1, 0x8000000000000005], vcc = 1
v_cmp_f_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 0
v_cmp_lt_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 6148914691236517205
v_cmp_eq_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 2459565876494606882
v_cmp_le_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 8608480567731124087
v_cmp_gt_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 0x8888888888888888
v_cmp_ne_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_ge_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 0xaaaaaaaaaaaaaaaa
v_cmp_t_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = -1
; expect: exec = -1

; given: v[0:1] = [8589934591, 21474836485, -1, 4294967301]
; given: v[2:3] = [8589934592, 21474836485, 1, 0x8000000000000005], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 93824992215125, exec = 93824992215125
s_mov_b64 exec, s[2:3]
v_cmpx_eq_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 131354989101175, exec = 131354989101175
s_mov_b64 exec, s[2:3]
v_cmpx_gt_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 150119987544200, exec = 150119987544200
s_mov_b64 exec, s[2:3]
v_cmpx_ne_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_ge_i64 vcc, v[0:1], v[2:3]
; expect: vcc = 187649984430250, exec = 187649984430250
s_mov_b64 exec, s[2:3]
v_cmpx_t_i64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; The lanes are less, equal, and two whose order depends on the sign.
; given: v[0:1] = [8589934591, 21474836485, -1, 4294967301]
; given: v[2:3] = [8589934592, 21474836485, 1, 0x8000000000000005], vcc = 1
v_cmp_f_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 0
v_cmp_lt_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0x9999999999999999
v_cmp_eq_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 2459565876494606882
v_cmp_le_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0xbbbbbbbbbbbbbbbb
v_cmp_gt_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 4919131752989213764
v_cmp_ne_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 0xdddddddddddddddd
v_cmp_ge_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 7378697629483820646
v_cmp_t_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = -1
; expect: exec = -1

; given: v[0:1] = [8589934591, 21474836485, -1, 4294967301]
; given: v[2:3] = [8589934592, 21474836485, 1, 0x8000000000000005], s[2:3] = 0xffffffff00ff
s_mov_b64 exec, s[2:3]
v_cmpx_f_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 0, exec = 0
s_mov_b64 exec, s[2:3]
v_cmpx_lt_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 168884985987225, exec = 168884985987225
s_mov_b64 exec, s[2:3]
v_cmpx_eq_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 37529996886050, exec = 37529996886050
s_mov_b64 exec, s[2:3]
v_cmpx_le_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 206414982873275, exec = 206414982873275
s_mov_b64 exec, s[2:3]
v_cmpx_gt_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 75059993772100, exec = 75059993772100
s_mov_b64 exec, s[2:3]
v_cmpx_ne_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 243944979759325, exec = 243944979759325
s_mov_b64 exec, s[2:3]
v_cmpx_ge_u64 vcc, v[0:1], v[2:3]
; expect: vcc = 112589990658150, exec = 112589990658150
s_mov_b64 exec, s[2:3]
v_cmpx_t_u64 s[0:1], v[0:1], v[2:3]
; expect: s[0:1] = 281474976645375, exec = 281474976645375

; Each lane is in the class of its number modulo 10, whatever MODE flushes.
; given: v0 = [64513, 32256, 64512, 33792, 33791, 32768, 0, 1, 31743, 31744], mode = 0x300
; given: v2 = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]
v_cmp_class_f16 vcc, v0, v2
; expect: vcc = -1
; given: v2 = [0x3fe, 0x3fd, 0x3fb, 0x3f7, 0x3ef, 0x3df, 0x3bf, 0x37f, 0x2ff, 0x1ff]
v_cmp_class_f16 vcc, v0, v2
; expect: vcc = 0
; given: v2 = 0x1f8
v_cmp_class_f16 vcc, v0, v2
; expect: vcc = 0x87e1f87e1f87e1f8
v_cmp_class_f16 vcc, -|v0|, 28
; expect: vcc = 0xce739ce739ce739c
; given: s0 = 0x261
v_cmpx_class_f16 s[2:3], v0, s0
; expect: s[2:3] = 1839264805003298401, exec = 1839264805003298401

; Each lane is in the class of its number modulo 10, whatever MODE flushes.
; given: v0 = [0xff800001, 2143289344, 0xff800000, 0x80800000, 0x807fffff, 0x80000000, 0, 1,
;     2139095039, 2139095040], mode = 0x300
; given: v2 = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]
v_cmp_class_f32 vcc, v0, v2
; expect: vcc = -1
; given: v2 = [0x3fe, 0x3fd, 0x3fb, 0x3f7, 0x3ef, 0x3df, 0x3bf, 0x37f, 0x2ff, 0x1ff]
v_cmp_class_f32 vcc, v0, v2
; expect: vcc = 0
; given: v2 = 0x1f8
v_cmp_class_f32 vcc, v0, v2
; expect: vcc = 0x87e1f87e1f87e1f8
v_cmp_class_f32 vcc, -|v0|, 28
; expect: vcc = 0xce739ce739ce739c
; given: s0 = 0x261
v_cmpx_class_f32 s[2:3], v0, s0
; expect: s[2:3] = 1839264805003298401, exec = 1839264805003298401

; Each lane is in the class of its number modulo 10, whatever MODE flushes.
; given: v[0:1] = [0xfff0000000000001, 9221120237041090560, 0xfff0000000000000,
;     0x8010000000000000, 0x800fffffffffffff, 0x8000000000000000, 0, 1, 9218868437227405311,
;     9218868437227405312], mode = 0x300
; given: v2 = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]
v_cmp_class_f64 vcc, v[0:1], v2
; expect: vcc = -1
; given: v2 = [0x3fe, 0x3fd, 0x3fb, 0x3f7, 0x3ef, 0x3df, 0x3bf, 0x37f, 0x2ff, 0x1ff]
v_cmp_class_f64 vcc, v[0:1], v2
; expect: vcc = 0
; given: v2 = 0x1f8
v_cmp_class_f64 vcc, v[0:1], v2
; expect: vcc = 0x87e1f87e1f87e1f8
v_cmp_class_f64 vcc, -|v[0:1]|, 28
; expect: vcc = 0xce739ce739ce739c
; given: s0 = 0x261
v_cmpx_class_f64 s[2:3], v[0:1], s0
; expect: s[2:3] = 1839264805003298401, exec = 1839264805003298401

; A denormal equals zero only where MODE flushes operands.
; given: v0 = 1, mode = 0x3c0
v_cmp_eq_f32 vcc, 0, v0
; expect: vcc = -1
v_cmp_eq_f16 vcc, 0, v0
; expect: vcc = 0
; given: mode = 0x330
v_cmp_eq_f32 vcc, 0, v0
; expect: vcc = 0
v_cmp_eq_f16 vcc, 0, v0
; expect: vcc = -1
