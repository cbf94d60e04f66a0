# The scan's first instruction runs in lanes whose load is in flight, but does not pick it.
dispatch 64 64 64
exact
exact_input i16x4 230780
exact_input f32x3 101
exact_input u32 315284
exact_input f32x3 97
exact_input u16 91
exact_input u16 88
exact_input f32x3 84
exact_input f32x3 78
exact_input u32 856940
%0 = u32 invocation
%1 = i16x4 load %0 0
%2 = i16x4 variable %1 1 0
%3 = f32x3 load %0 1
%4 = f32x3 variable %3 1 0
%5 = u32 load %0 2
%6 = f32x3 read %4 %5
%7 = f32x3 variable %6 1 0
%8 = f32x3 load %0 3
%9 = f32x3 variable %8 1 0
%10 = u16 load %0 4
%11 = u16 load %0 5
%12 = bool less_equal %10 %11
%13 = u32 if %12 unhinted
%14 = u32 constant 0x0
%15 = f32x3 load %0 6
%16 = u32 write %7 %14 %15
%17 = u32 constant 0x0
%18 = f32x3 load %0 7
%19 = u32 write %9 %17 %18
%20 = u32 else
%21 = u32 constant 0x0
%22 = u32 load %0 8
%23 = i16x4 read %2 %22
%24 = i16x4 group_add %23 2 0
%25 = u32 write %2 %21 %24
%26 = u32 end_if
%27 = u32 constant 0x0
%28 = f32x3 read %9 %27
output %7
output %2
output %3
output %28
