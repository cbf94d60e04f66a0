# The branch at the top of the loop ends up empty.
dispatch 64 64 64
exact
exact_input i16 82
exact_input u32 143100
exact_input i16 306229
exact_input i16 70
%0 = u32 invocation
%1 = u32 group_start
%2 = u32 constant 0x4
%3 = u32 loop %2 4
%4 = i16 load %0 0
%5 = u32 load %1 1
%6 = u32 constant 0x1
%7 = bool less %5 %6
%8 = u32 if %7 unhinted
%9 = i16 load %0 2
%10 = u32 end_if
%11 = i16 merge %9 %4
%12 = i16 load %0 3
%13 = i16 clamp %11 %12 %12
%14 = u32 end_loop
output %13
