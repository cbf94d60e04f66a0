#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
// No loop: two exact differences, added.
layout(binding = 0) buffer B { uint n; float16_t r[64]; f16vec2 v[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  f16vec2 a = v[id], b = v[64 + id], c = v[128 + id], d = v[192 + id];
  r[id] = (a.x - a.y) + (b.x - b.y) + (c.x - c.y) + (d.x - d.y);
}
