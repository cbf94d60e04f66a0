#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uvec4 v[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  uint x = v[id].x, lo = v[id].y, hi = v[id].z;
  v[id].w = min(clamp(x, lo, hi), hi);  // the outer min() is a guard
}
