# AllowContract alone does not let (-x + x) + x overflow.
dispatch 256 64 64
fast_math 0x10005
input f32x3 180201
%0 = u32 invocation
%1 = f32x3 load %0 0
%2 = f32x3 constant 0xbf800000 0xbf800000 0xbf800000  # -1 -1 -1
%3 = f32x3 mul %1 %2
%4 = f32x3 add %3 %1
%5 = f32x3 add %4 %1
output %5
