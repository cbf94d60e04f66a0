# A bitwise operation on swizzled byte vectors must be selectable.
dispatch 256 64 64
input u8x2 908611
%0 = u32 invocation
%1 = u8x2 load %0 0
%2 = u8x4 swizzle %1 1 1 0 0
%3 = u8x4 swizzle %1 0 1 0 1
%4 = u8x4 xor %2 %3
%5 = u8x4 not %4
output %5
