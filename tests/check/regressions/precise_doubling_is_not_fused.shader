# A precise x + x overflows, even if the next sum would bring it back.
dispatch 256 64 64
controls f16 rte specials
input f16x2 125358
input f16 78
%0 = u32 invocation
%1 = f16x2 load %0 0
%2 = f16x4 swizzle %1 1 1 0 0
%3 = f16 swizzle %2 0
%4 = f16 swizzle %2 1
%5 = f16 load %0 1
%6 = f16 add %3 %4 precise
%7 = f16 add %5 %6
output %7
