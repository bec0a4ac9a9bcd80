target triple = "nvptx64-nvidia-cuda"

@offset = addrspace(1) global i32 100

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @add_to_index(i32 %amount, ptr %out) {
  %index = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %offset = load i32, ptr addrspace(1) @offset
  %base = add i32 %amount, %offset
  %sum = add i32 %base, %index
  %place = getelementptr i32, ptr %out, i32 %index
  store i32 %sum, ptr %place
  ret void
}
