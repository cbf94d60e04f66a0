# A shift that leaves none of a masked value's bits must not upset NIR's analysis of used bits.
dispatch 256 64 64
input u32 34
input f32 225444
%0 = u32 invocation
%1 = u32 load %0 0
%2 = u32 constant 0xffff
%3 = u32 and %1 %2
%4 = f32 load %0 1
%5 = u32 constant 0x1c
%6 = u32 shift_right %3 %5
%7 = f32 exchange %4 %6
output %7
