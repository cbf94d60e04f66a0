#version 460
// The loop's copies of halves form a cycle, and read one half twice.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint n[64]; u16vec4 v[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  u16vec4 a = u16vec4(1), b = v[id];
  uint i = 0, m = n[id];
  do { u16vec4 t = b; b = a.wxwx; a = t; } while (i++ < m);
  v[id] = a + u16vec4(1);
}
