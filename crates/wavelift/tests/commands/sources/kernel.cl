// Uses what the versions of code objects lay out differently: arguments, hidden arguments, a
// variable and a call.
constant uint table[3] = {7, 8, 9};

__attribute__((noinline)) uint look_up(uint block) { return table[block]; }

kernel void mirror(uchar scale, global uint *out, local uint *tile) {
  uint thread = __builtin_amdgcn_workitem_id_x(), threads = __builtin_amdgcn_workgroup_size_x();
  uint block = __builtin_amdgcn_workgroup_id_x();
  tile[thread] = scale * thread;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  out[block * threads + thread] = look_up(block) + tile[threads - 1 - thread] + 100 * threads;
}
