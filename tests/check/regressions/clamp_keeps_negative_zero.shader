# Under float_controls2 without NSZ, FClamp keeps the sign of a zero bound.
dispatch 256 64 64
fast_math 0x10002
input f32x3 28
input f32x3 22
%0 = u32 invocation
%1 = f32x3 load %0 0
%2 = f32x3 load %0 1
%3 = f32x3 constant 0x80000000 0x3f800000 0x3e22f983  # -0 1 0.159155
%4 = f32x3 clamp %1 %3 %2
output %4
