# Three bytes must not reach into a second register.
dispatch 64 64 64
exact
exact_input u8x3 258
exact_input u8x3 11870
exact_input u32 736970
exact_input u8x4 703082
exact_input i8x4 572627
exact_input i8x4 449294
exact_input u8 165
exact_input u8x3 315
%0 = u32 invocation
%1 = u8x3 load %0 0
%2 = u8x3 variable %1 1 0
%3 = u8x3 constant 0x1 0x1 0x1
%4 = u8x3 variable %3 1 0
%5 = u8x3 load %0 1
%6 = u8x3 variable %5 1 1
%7 = u32 load %0 2
%8 = u32 constant 0x1
%9 = bool less %7 %8
%10 = u32 if %9 unhinted
%11 = u32 constant 0x2
%12 = u32 loop %11 4 unhinted
%13 = u32 constant 0x1
%14 = u32 constant 0x0
%15 = u8x3 read %6 %14
%16 = u32 write %4 %13 %15
%17 = u32 constant 0x0
%18 = u8x3 constant 0x1 0x1 0x1
%19 = u32 constant 0x1
%20 = u8x3 read %4 %19
%21 = u8x3 sub %18 %20
%22 = u32 add %0 %12
%23 = u8x4 load %22 3
%24 = u8x3 swizzle %23 1 3 3
%25 = i8x4 load %0 4
%26 = i8 swizzle %25 2
%27 = u32 add %0 %12
%28 = i8x4 load %27 5
%29 = i8 swizzle %28 0
%30 = bool less_equal %26 %29
%31 = u8x3 constant 0x1 0x1 0x1
%32 = boolx3 construct %30 %30 %30
%33 = u8x3 select %32 %31 %24
%34 = u8x3 or %21 %33
%35 = u32 write %6 %17 %34
%36 = u32 constant 0x0
%37 = u8x2 constant 0x1 0x1
%38 = u8 load %0 6
%39 = u8x3 construct %37 %38
%40 = u32 write %2 %36 %39
%41 = u32 end_loop
%42 = u32 else
%43 = u32 constant 0x0
%44 = u8x3 load %0 7
%45 = u32 write %2 %43 %44
%46 = u32 end_if
%47 = u32 constant 0x0
%48 = u8x3 read %2 %47
%49 = u32 constant 0x0
%50 = u8x3 read %6 %49
output %48
output %4
output %50
