#version 460
// On RDNA3 in wave32, the loop copies two bytes to an odd place in a register.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer U { uint u[]; };
layout(binding = 0, scalar) readonly buffer I { u8vec4 x[]; };
struct S { u8vec4 v; uint8_t gap[12]; };
layout(binding = 0, scalar) buffer O { layout(offset = 10240) S o[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  u8vec4 a = x[id].xzwx, b = x[id + 64], c = x[id + 128].zxzx;
  for (uint i = 0, n = u[id] & 3u; i < n; i++) {
    if ((u[id + i] & 4u) != 0u) {
      b = u8vec4(a.xx, x[i + 3].wy);
      a = u8vec4(a.z, u8vec3(2));
      c = u8vec4(c.yzy, x[(id + i * 64 + 6) & 255u].w);
    }
  }
  o[id * 24].v = a;
  o[id * 24 + 1].v = b;
  o[id * 24 + 2].v = c + u8vec4(1);
}
