# Three swizzled bytes keep their values across a loop.
dispatch 256 64 64
input i8x4 482815
input u32 697627
input i8 31
%0 = u32 invocation
%1 = i8x4 load %0 0
%2 = i8x3 swizzle %1 2 3 0
%3 = i8 constant 0x1
%4 = i8 swizzle %2 1
%5 = i8 swizzle %2 2
%6 = u32 load %0 1
%7 = u32 loop %6 3
%8 = i8 carry %4 %10
%9 = i8 constant 0x1
%10 = i8 add %8 %9
%11 = u32 end_loop
%12 = i8x3 construct %3 %10 %5
%13 = i8 constant 0x1
%14 = i8 swizzle %12 1
%15 = i8 load %0 2
%16 = i8x4 construct %13 %5 %14 %15
output %16
