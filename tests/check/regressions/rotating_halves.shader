# The copies of halves form a cycle, and read one half twice.
dispatch 64 64 64
exact
exact_input u32 952130
exact_input u16 428
exact_input u16x4 365
%0 = u32 invocation
%1 = u32 group_start
%2 = u16x4 constant 0x1 0x1 0x1 0x1
%3 = u16x4 variable %2 1 0
%4 = u16x4 constant 0x8000 0x8000 0x8000 0x8000
%5 = u16x4 variable %4 1 0
%6 = u16x4 constant 0x1 0x1 0x1 0x1
%7 = u16x4 variable %6 1 0
%8 = u16x4 constant 0x1 0x1 0x1 0x1
%9 = u16x4 variable %8 1 0
%10 = u32 constant 0x5
%11 = u32 while %10 4
%12 = u32 load %1 0
%13 = u32 switch %12
%14 = u32 constant 0x0
%15 = u16x4 read %5 %14
%16 = u32 constant 0x0
%17 = u16x4 swizzle %15 1 3 1 3
%18 = u32 write %3 %16 %17
%19 = u32 constant 0x0
%20 = u16x3 constant 0x4 0x4 0x4
%21 = u16 load %0 1
%22 = u16x4 construct %20 %21
%23 = u32 write %9 %19 %22
%24 = u32 constant 0x0
%25 = u16x4 read %3 %24
%26 = u32 constant 0x0
%27 = u16x4 read %9 %26
%28 = u32 constant 0x0
%29 = u16x4 swizzle %27 2 3 0 3
%30 = u32 write %5 %28 %29
%31 = u32 constant 0x0
%32 = u32 write %7 %31 %25
%33 = bool constant 0x1
%34 = u32 break %33
%35 = u32 case 1 0
%36 = u16x4 load %0 2
%37 = u32 constant 0x0
%38 = u32 write %5 %37 %36
%39 = u32 case 6 0
%40 = u32 end_switch
%41 = u32 end_loop
%42 = u32 constant 0x0
%43 = u16x4 read %5 %42
%44 = u32 constant 0x0
%45 = u16x4 read %7 %44
%46 = u16x4 constant 0x1 0x1 0x1 0x1
%47 = u16x4 add %45 %46
output %43
output %47
output %9
