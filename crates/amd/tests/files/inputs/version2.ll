define amdgpu_kernel void @store(i8 %small, i32 addrspace(1)* %out) {
  %wide = zext i8 %small to i32
  store i32 %wide, i32 addrspace(1)* %out
  ret void
}
