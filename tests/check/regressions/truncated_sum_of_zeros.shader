# 0 * 0 + -0 is +0, also when it is folded under truncation.
dispatch 256 64 64
controls f16 rtz specials
controls f32 specials
input f16 79
%0 = u32 invocation
%1 = f16 load %0 0
%2 = f32 convert %1
%3 = f32 convert %1
%4 = f32 sub %2 %3
%5 = f32 neg %4
%6 = f16 convert %5
%7 = f16x2 construct %6 %6
%8 = f16 swizzle %7 0
%9 = f16 swizzle %7 1
%10 = f16x4 construct %9 %9 %9 %9
%11 = f16x4 construct %8 %8 %8 %8
%12 = f16 swizzle %11 0
%13 = f16 swizzle %10 0
%14 = f16 fma %13 %12 %8 precise
output %14
