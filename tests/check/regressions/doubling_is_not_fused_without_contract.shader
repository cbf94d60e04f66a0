# Without AllowContract, x + x saturates before it is subtracted.
dispatch 256 64 64
controls f16 rtz
fast_math 0x1
input f16 86
input f16 29
%0 = u32 invocation
%1 = f16 load %0 0
%2 = f16x4 construct %1 %1 %1 %1
%3 = f16 load %0 1
%4 = f16 swizzle %2 2
%5 = f16 swizzle %2 3
%6 = f16 add %4 %5
%7 = f16 sub %3 %6
output %7
