# With signed zeros preserved, m <= x ? x : m gives x for two zeros, and a max does not.
dispatch 256 64 64
controls f16 specials
input f16 706030
input f16 20
%0 = u32 invocation
%1 = f16 constant 0x3c00  # 1
%2 = f16 load %0 0
%3 = f16 load %0 1
%4 = f16 min %1 %3
%5 = bool less_equal %4 %2
%6 = f16 select %5 %2 %4
output %6
