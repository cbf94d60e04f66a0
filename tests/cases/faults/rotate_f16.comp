#version 460
// The loop's copies of halves form a cycle, and read one half twice.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer U { uint u[]; };
layout(binding = 0, scalar) readonly buffer I { layout(offset = 4096) f16vec4 x[]; };
layout(binding = 0, scalar) buffer O { layout(offset = 34816) f16vec4 o[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  f16vec4 a = x[id], b = x[id + 64], c = f16vec4(3);
  for (uint i = 0, n = u[id] & 3u; i < n; i++) {
    b = f16vec4(abs(a.yy), c.zx);
    c = a;
    a = a.wxwx;
  }
  o[id * 24] = a;
  o[id * 24 + 1] = b;
  o[id * 24 + 2] = c + f16vec4(1);
}
