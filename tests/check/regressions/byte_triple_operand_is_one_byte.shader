# An SDWA operand taken from three bytes selects one of them.
dispatch 256 64 64
input i8x2 175517
input i8x3 66
%0 = u32 invocation
%1 = i8x2 load %0 0
%2 = i8x3 load %0 1
%3 = i8x3 constant 0x8 0x8 0x8
%4 = i8x3 and %2 %3
%5 = i8x3 swizzle %1 1 0 0
%6 = i8x3 and %4 %5
output %6
