# The array is never written, so it becomes the shader's constant data.
dispatch 64 64 64
exact
exact_input u32 526511
%0 = u32 invocation
%1 = i32x4 constant 0x3c00 0x3c00 0x3c00 0x3c00
%2 = i32x4 variable %1 2 0
%3 = u32 load %0 0
%4 = i32x4 read %2 %3
output %4
