# Under DenormFlushToZero, conversions flush even if they cancel.
dispatch 256 64 64
controls f16 flush
input f16 100596
%0 = u32 invocation
%1 = f16 load %0 0
%2 = f32 convert %1
%3 = f16 convert %2
output %3
