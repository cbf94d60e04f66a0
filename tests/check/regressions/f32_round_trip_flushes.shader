# The same from f32.
dispatch 256 64 64
controls f16 flush
controls f32 flush
input f32x2 751761
%0 = u32 invocation
%1 = f32x2 load %0 0
%2 = f16x2 convert %1
%3 = f16x3 swizzle %2 1 0 1
%4 = f32x3 convert %3
output %4
