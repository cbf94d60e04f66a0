# The flag that marks a comparison must be one that NIR's validator accepts.
dispatch 256 64 64
controls f32 specials
input f32x2 110
%0 = u32 invocation
%1 = f32x2 load %0 0
%2 = f32x2 constant 0x40400000 0x40400000  # 3 3
%3 = boolx2 less %1 %2
%4 = f32x2 select %3 %1 %2
output %4
