# The register allocator must accept every sub-dword operand that the lowering makes.
dispatch 256 64 64
input i32 718457
input f16x3 400527
input f16x4 874537
input f32x4 494979
input i8x2 724082
input i8x4 350786
%0 = u32 invocation
%1 = i32 load %0 0
%2 = i32 extract_bits %1 0 16
%3 = f16x3 load %0 1
%4 = f16x3 constant 0xb800 0x4800 0x4800  # -0.5 8 8
%5 = boolx3 equal %4 %3
%6 = f16x4 load %0 2
%7 = f16x3 swizzle %6 3 0 3
%8 = f16x3 select %5 %7 %3
%9 = f32x4 load %0 3
%10 = f32 swizzle %9 2
%11 = f16x2 swizzle %8 0 1
%12 = f32x2 convert %11
%13 = f32 swizzle %12 0
%14 = f32 swizzle %12 1
%15 = f32 add %13 %14
%16 = f32 add %10 %15
%17 = i8x4 bitcast %16
%18 = i8x2 load %0 4
%19 = i8x4 swizzle %18 0 1 0 1
%20 = i8x4 sub %17 %19
%21 = i8x4 swizzle %18 0 0 1 0
%22 = i8x4 load %0 5
%23 = i8x4 swizzle %22 1 2 3 2
%24 = i8x4 constant 0x7 0x7 0x7 0x7
%25 = i8x4 and %23 %24
%26 = i8x4 shift_right %20 %25
output %2
output %26
output %21
