# A parallel copy of one half onto the other must not become a swap.
dispatch 256 64 64
input f16x2 228
input f16 265052
input f16 201
input f16x4 198
input f16 176
input f16 167
input u16 151
input u16 148
%0 = u32 invocation
%1 = f16x2 load %0 0
%2 = f16x4 swizzle %1 0 0 1 1
%3 = f16 swizzle %2 0
%4 = f16 swizzle %2 1
%5 = f16 swizzle %2 2
%6 = f16 swizzle %2 3
%7 = f16 load %0 1
%8 = f16 load %0 2
%9 = bool less_equal %7 %8
%10 = u32 if %9
%11 = f16x4 load %0 3
%12 = f16 swizzle %11 0
%13 = f16 swizzle %11 1
%14 = f16 load %0 4
%15 = f16 swizzle %11 2
%16 = f16 fma %15 %14 %5
%17 = f16 load %0 5
%18 = f16 swizzle %11 3
%19 = f16 fma %18 %17 %6
%20 = u32 end_if
%21 = f16 merge %12 %3
%22 = f16 merge %13 %4
%23 = f16 merge %16 %5
%24 = f16 merge %19 %6
%25 = u16 load %0 6
%26 = bool less %24 %22
%27 = u32 if %26
%28 = u16 load %0 7
%29 = u32 end_if
%30 = u16 merge %28 %25
%31 = f16x2 construct %21 %21
%32 = f16x2 construct %23 %23
%33 = f16x2 constant 0xb800 0xb800  # -0.5 -0.5
%34 = f16x2 fma %31 %32 %33
output %30
output %34
