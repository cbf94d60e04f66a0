# unpackHalf2x16 reads an integer, so the conversion that made its bits must have rounded.
dispatch 256 64 64
controls f16 rte
input f32x2 775187
%0 = u32 invocation
%1 = f32x2 load %0 0
%2 = f16x2 convert %1
%3 = u32 bitcast %2
%4 = f32x2 unpack_half %3
output %4
