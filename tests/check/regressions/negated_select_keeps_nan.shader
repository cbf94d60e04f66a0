# With NaNs preserved, a select passes on the NaN that a min drops.
dispatch 256 64 64
controls f32 preserve specials
input f32 776921
input f32 56
%0 = u32 invocation
%1 = f32 load %0 0
%2 = f32 load %0 1
%3 = f32 neg %2
%4 = f32 neg %1
%5 = bool less_equal %4 %3
%6 = f32 select %5 %4 %3
output %6
