# An accumulator that no pass touches keeps its denormal, as a phi must.
dispatch 256 64 64
controls f16 flush
input f16x4 526227
input u32 768249
%0 = u32 invocation
%1 = f16x4 load %0 0
%2 = f16 swizzle %1 2
%3 = u32 load %0 1
%4 = u32 while %3 3
%5 = f16 carry %2 %13
%6 = f16 swizzle %1 0
%7 = f16 swizzle %1 1
%8 = f16 swizzle %1 2
%9 = f16 swizzle %1 3
%10 = f16 add %7 %5
%11 = f16 add %6 %9
%12 = f16 add %10 %8
%13 = f16 add %11 %12
%14 = u32 end_loop
output %5
