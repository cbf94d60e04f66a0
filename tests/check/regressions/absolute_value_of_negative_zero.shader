# The product is not negative, but may be -0.
dispatch 256 64 64
controls f16 specials
input f16 72
input f16 71
input f16 70
input f16 65
%0 = u32 invocation
%1 = f16 load %0 0
%2 = f16 load %0 1
%3 = f16 load %0 2
%4 = f16 load %0 3
%5 = f16x4 constant 0x0 0x0 0x0 0x0  # 0 0 0 0
%6 = f16x4 constant 0x0 0x0 0x0 0x0  # 0 0 0 0
%7 = f16 swizzle %5 0
%8 = f16 swizzle %6 0
%9 = f16 fma %1 %7 %8
%10 = f16x4 construct %9 %2 %4 %3
%11 = f16 swizzle %10 0
%12 = f16 abs %11
output %12
