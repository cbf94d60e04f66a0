#version 460
// The clamp is b, so the branch at the top of the loop ends up empty.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { uint x[]; };
layout(binding = 0) buffer O { layout(offset = 10240) uint o[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  uint a = x[id], b = x[id + 64];
  for (int i = 0; i < 3; i++) {
    o[id] = clamp(a != 255 ? x[id + i + 36] : a, b, b);
    for (uint j = 0; j < (b & 3u); j++) o[id + 64] = b;
  }
}
