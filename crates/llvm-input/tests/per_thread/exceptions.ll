; Device code cannot throw, so an `invoke` is a call and the code that would catch is never run.

declare i32 @__CxxFrameHandler3(...)
declare i32 @__gxx_personality_v0(...)

define void @mark(ptr %out, i8 %value) {
  store i8 %value, ptr %out
  ret void
}

define ptx_kernel void @pads(ptr %out) personality ptr @__CxxFrameHandler3 {
  invoke void @mark(ptr %out, i8 1) to label %done unwind label %clean
clean:
  %cleaning = cleanuppad within none []
  store i8 2, ptr %out
  cleanupret from %cleaning unwind label %choose
choose:
  %choice = catchswitch within none [label %catch] unwind to caller
catch:
  %catching = catchpad within %choice [ptr null, i32 64, ptr null]
  store i8 3, ptr %out
  catchret from %catching to label %done
done:
  ret void
}

define ptx_kernel void @resumes(ptr %out) personality ptr @__gxx_personality_v0 {
  resume { ptr, i32 } zeroinitializer
}

define ptx_kernel void @unreachable(ptr %out) {
  unreachable
}
