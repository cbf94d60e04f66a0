# The same through a phi.
dispatch 256 64 64
input u8x4 191437
input u8x3 26
input u32 589216
%0 = u32 invocation
%1 = u8x4 load %0 0
%2 = u8x3 load %0 1
%3 = u32 load %0 2
%4 = u32 loop %3 3
%5 = u8x3 carry %2 %7
%6 = u8x3 swizzle %1 2 1 0
%7 = u8x3 and %5 %6
%8 = u32 end_loop
output %7
