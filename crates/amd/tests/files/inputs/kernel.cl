// A kernel with each kind of argument, a call, and variables in each kind of section.
constant char greeting[] = "a\"b;\n\377";
global int table[3] = {7, 8, 9};
global int *global second = &table[1];
global int zeros[100];

__attribute__((noinline)) int look_up(int index) {
  return index * table[index] + zeros[index] + *second;
}

kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void gather(char index, global int *out, local float4 *tile) {
  int hidden = *(constant int *)__builtin_amdgcn_implicitarg_ptr();
  tile[index].x = 1;
  for (int i = 0; i < index; i++) out[i] += look_up(i) + greeting[i] + tile[i].y + hidden;
}
