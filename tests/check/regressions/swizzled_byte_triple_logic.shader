# The same for three bytes.
dispatch 256 64 64
input u8x4 785785
input u8x3 14
%0 = u32 invocation
%1 = u8x4 load %0 0
%2 = u8x3 load %0 1
%3 = u8x3 constant 0xff 0x80 0x1
%4 = u8x3 xor %2 %3
%5 = u8x3 swizzle %1 3 3 2
%6 = u8x3 and %4 %5
output %6
