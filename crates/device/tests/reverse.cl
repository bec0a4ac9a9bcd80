// Reverses `values` through two arrays that the launch provides.
__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void reverse(global int *values, local char *low, local int *high) {
  int me = __builtin_amdgcn_workitem_id_x();
  if (me < 64) low[me] = values[me];
  else high[me - 64] = values[me];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  values[me] = me < 64 ? high[63 - me] : low[127 - me];
}
