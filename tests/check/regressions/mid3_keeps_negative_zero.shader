# With signed zeros preserved, a constant of +0 and -0 is not a splat.
dispatch 256 64 64
controls f32 specials
input f32x2 60
input f32x2 59
%0 = u32 invocation
%1 = f32x2 load %0 0
%2 = f32x2 load %0 1
%3 = f32x2 constant 0x0 0x80000000  # 0 -0
%4 = f32x2 mid3 %1 %2 %3
output %4
