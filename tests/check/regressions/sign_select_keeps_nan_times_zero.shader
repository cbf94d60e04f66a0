# A NaN with its sign bit set takes the branch x * 0, which must stay NaN.
dispatch 256 64 64
input f16x2 20
%0 = u32 invocation
%1 = f16x2 load %0 0
%2 = f16x2 constant 0x0 0x0  # 0 0
%3 = boolx2 less_equal %1 %2
%4 = f16x2 constant 0xbc00 0x0  # -1 0
%5 = f16x2 mul %1 %4
%6 = f16x2 select %3 %5 %1
output %6
