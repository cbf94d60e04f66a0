# A pair whose constant factor has a 1 in one half keeps a valid swizzle.
dispatch 256 64 64
input f16 61
input f16x3 43
%0 = u32 invocation
%1 = f16 load %0 0
%2 = f16x3 construct %1 %1 %1
%3 = f16x3 constant 0x3c00 0x3c66 0x4000  # 1 1.09961 2
%4 = f16x3 mul %2 %3
%5 = f16x3 load %0 1
%6 = f16x3 mul %4 %5
output %6
