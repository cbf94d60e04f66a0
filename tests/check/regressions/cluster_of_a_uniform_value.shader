# The last cluster is inactive, and the value is found to be uniform only late.
dispatch 64 64 64
exact
exact_input i16x3 46
exact_input i8 37
%0 = u32 invocation
%1 = i16x3 load %0 0
%2 = i16x3 variable %1 1 0
%3 = i8 load %0 1
%4 = i8 constant 0x1
%5 = bool equal %3 %4
%6 = u32 if %5 unhinted
%7 = u32 constant 0x0
%8 = i16x3 constant 0x1 0x1 0x1
%9 = i16x3 group_add %8 0 0
%10 = i16x3 group_max %9 0 2
%11 = u32 write %2 %7 %10
%12 = u32 end_if
output %2
