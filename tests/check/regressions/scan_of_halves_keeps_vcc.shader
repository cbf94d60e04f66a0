# On GFX8, the subtraction that ends the scan must not write its carry over the condition.
dispatch 64 64 64
exact
exact_input u16x4 51
exact_input u16x4 49
exact_input f32 46
exact_input u32 172568
exact_input u32 61502
exact_input u16x4 27
%0 = u32 invocation
%1 = u32 group_start
%2 = u16x4 load %0 0
%3 = u16x4 variable %2 1 0
%4 = u16x4 load %0 1
%5 = u16x4 variable %4 1 0
%6 = f32 constant 0x40a00000  # 5
%7 = f32 load %0 2
%8 = bool less_equal %6 %7
%9 = u32 load %1 3
%10 = u32 loop %9 4
%11 = u32 load %1 4
%12 = u32 while %11 4 unhinted
%13 = u32 continue %8
%14 = u32 constant 0x0
%15 = u32 constant 0x0
%16 = u16x4 read %5 %15
%17 = u32 write %3 %14 %16
%18 = u32 end_loop
%19 = u32 constant 0x0
%20 = u16x4 load %0 5
%21 = u16x4 group_add %20 2 0
%22 = u32 write %5 %19 %21
%23 = u32 end_loop
output %3
