# With signed zeros preserved, x < 0 ? x : 0 gives +0 for -0, and a min does not.
dispatch 256 64 64
controls f16 specials
input f16x2 236408
%0 = u32 invocation
%1 = f16x2 load %0 0
%2 = f16x2 constant 0x0 0x4000  # 0 2
%3 = boolx2 less %1 %2
%4 = f16x2 select %3 %1 %2
output %4
