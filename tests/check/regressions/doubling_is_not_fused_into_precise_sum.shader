# Fusing a product by 2 into a precise sum hides its overflow.
dispatch 256 64 64
controls f32 rte preserve specials
input f32x2 623966
%0 = u32 invocation
%1 = f32x2 load %0 0
%2 = f16x2 constant 0x4000 0x4000  # 2 2
%3 = f32x2 convert %2
%4 = f32x2 mul %3 %1
%5 = f32 swizzle %4 0
%6 = f32 swizzle %4 1
%7 = f32 add %5 %6 precise
output %7
