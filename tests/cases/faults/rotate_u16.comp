#version 460
// The loop's copies of halves form a cycle, and read one half twice.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint n[64]; u16vec4 v[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  u16vec4 a = v[id], b = u16vec4(2), d = v[id + 64];
  for (uint i = 0, m = n[id]; i < m; i++) {
    u16vec4 t = d.yzyz;
    b = a.ywyy;
    d = a;
    a = t;
  }
  v[id] = a + u16vec4(1);
  v[id + 64] = b;
}
