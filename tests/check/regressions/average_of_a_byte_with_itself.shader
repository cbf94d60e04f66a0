# Both bytes of an average may be the same one, spelled in two ways.
dispatch 256 64 64
input u32 105
input u32 62
input u32 53
%0 = u32 invocation
%1 = u32 load %0 0
%2 = u8x4 bitcast %1
%3 = u8 swizzle %2 1
%4 = u16 convert %3
%5 = u32 constant 0x10
%6 = u32 shift_left %1 %5
%7 = u32 constant 0x18
%8 = u32 shift_right %6 %7
%9 = u16 convert %8
%10 = u16 xor %4 %9
%11 = u16 constant 0x1
%12 = u16 shift_right %10 %11
%13 = u16 or %4 %9
%14 = u16 sub %13 %12
%15 = u32 convert %14
%16 = u32 load %0 1
%17 = u32 insert_bits %15 %16 8 8
%18 = u32 load %0 2
%19 = u32 insert_bits %17 %18 16 8
output %19
