#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
// Sum of differences of neighbouring samples. Every written operation is exact in f16.
layout(binding = 0) buffer B { uint n; float16_t r[64]; f16vec2 v[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  float16_t sum = 0.hf;
  for (uint i = 0; i < n; i++) {
    f16vec2 a = v[i * 64 + id];
    sum += a.x - a.y;
  }
  r[id] = sum;
}
