# Saving EXEC moves the comparison that a copy of SCC is made from.
dispatch 64 64 64
exact
exact_input u32 84
exact_input u32 478256
exact_input u32 134864
exact_input u32 633336
%0 = u32 invocation
%1 = u32 group_start
%2 = u16x4 constant 0x3 0x3 0x3 0x3
%3 = u16x4 variable %2 4 0
%4 = u32 load %0 0
%5 = u32 while %4 4 unhinted
%6 = u32 load %1 1
%7 = u32 load %0 2
%8 = u16x4 read %3 %7
%9 = u16x2 swizzle %8 3 0
%10 = u16x4 read %3 %5
%11 = u16 swizzle %10 1
%12 = u32 constant 0x1
%13 = u16x4 read %3 %12
%14 = u16 swizzle %13 3
%15 = u16x2 construct %11 %14
%16 = u16x4 construct %9 %15
%17 = u32 write %3 %6 %16
%18 = u32 end_loop
%19 = u32 load %0 3
%20 = u16x4 read %3 %19
output %20
