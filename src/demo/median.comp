// SPDX-License-Identifier: MIT
// A 3x3 median filter, as a network of 19 exchanges. The source has a border of one pixel.
#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const uint kSize = 64;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };

void order(inout float low, inout float high) {
  const float smaller = min(low, high);
  high = max(low, high);
  low = smaller;
}

void main() {
  const uvec2 at = gl_GlobalInvocationID.xy;
  float p[9];
  for (uint i = 0; i < 9; i++) p[i] = source[(at.y + i / 3) * (kSize + 2) + at.x + i % 3];

  // Sort each row.
  for (uint row = 0; row < 9; row += 3) {
    order(p[row + 1], p[row + 2]);
    order(p[row], p[row + 1]);
    order(p[row + 1], p[row + 2]);
  }
  // Find the largest of the smallest, the median of the middle ones, and the smallest of the largest.
  order(p[0], p[3]);
  order(p[3], p[6]);
  order(p[4], p[7]);
  order(p[1], p[4]);
  order(p[4], p[7]);
  order(p[5], p[8]);
  order(p[2], p[5]);
  // The median of those three is the median of all nine.
  order(p[4], p[2]);
  order(p[6], p[4]);
  order(p[4], p[2]);

  result[at.y * kSize + at.x] = p[4];
}
