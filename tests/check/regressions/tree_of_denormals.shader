# A denormal ties with zero in a comparison, so a tree of selections must still pick the same one of the two.
dispatch 256 64 64
input f32 38
input f32 232870
input f32x4 723142
%0 = u32 invocation
%1 = f32 load %0 0
%2 = f32 load %0 1
%3 = f32x4 load %0 2
%4 = f32 swizzle %3 0
%5 = bool less %4 %2
%6 = f32 select %5 %4 %2
%7 = bool less %4 %1
%8 = f32 select %7 %1 %6
%9 = bool less %2 %1
%10 = f32 select %9 %2 %8
output %10
