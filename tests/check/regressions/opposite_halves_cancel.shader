# A sum without products must not get the error of RDNA3's dot2: x + -x is 0.
dispatch 256 64 64
input f16x2 14
%0 = u32 invocation
%1 = f16x2 load %0 0
%2 = f16 swizzle %1 0
%3 = f16 swizzle %1 1
%4 = f16 add %2 %3
output %4
