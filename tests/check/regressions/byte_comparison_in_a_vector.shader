# A comparison of bytes that is still a vector must be widened too.
dispatch 64 64 64
exact
exact_input i16 53
exact_input i16 49
exact_input i8 388629
exact_input i8 40
%0 = u32 invocation
%1 = i16x3 constant 0x100 0x100 0x100
%2 = i16x3 variable %1 1 0
%3 = u32 constant 0x0
%4 = i16x3 read %2 %3
%5 = i16x3 variable %4 1 0
%6 = u32 constant 0x0
%7 = i16x3 read %5 %6
%8 = i16x3 variable %7 1 0
%9 = u32 constant 0x0
%10 = i16x3 read %2 %9
%11 = i16x2 swizzle %10 1 0
%12 = i16 load %0 0
%13 = i16 load %0 1
%14 = bool less %12 %13
%15 = u32 if %14 unhinted
%16 = i8 load %0 2
%17 = i8 load %0 3
%18 = bool less %16 %17
%19 = u32 if %18 unhinted
%20 = u32 else
%21 = u32 constant 0x0
%22 = i16x3 read %5 %21
%23 = u32 constant 0x0
%24 = i16 constant 0x1
%25 = i16 constant 0x2
%26 = i16 swizzle %22 1
%27 = i16x3 construct %24 %25 %26
%28 = u32 write %8 %23 %27
%29 = u32 end_if
%30 = u32 end_if
%31 = u32 constant 0x0
%32 = i16x3 read %8 %31
output %11
output %32
