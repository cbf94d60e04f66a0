// SPDX-License-Identifier: MIT
// C = A * transpose(B) in f16, the layout of neural networks' weights. Each invocation keeps a tile of sums.
#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

const uint kTile = 4;

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const uint kSize = 64;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float16_t c[]; };

void main() {
  const uint row = gl_GlobalInvocationID.y * kTile;
  const uint column = gl_GlobalInvocationID.x * kTile;

  float16_t sums[kTile][kTile];
  [[unroll]] for (uint i = 0; i < kTile; i++) {
    [[unroll]] for (uint j = 0; j < kTile; j++) sums[i][j] = 0.0hf;
  }

  [[dont_unroll]] for (uint block = 0; block < kSize; block += kTile) {
    [[unroll]] for (uint k = 0; k < kTile; k++) {
      [[unroll]] for (uint i = 0; i < kTile; i++) {
        [[unroll]] for (uint j = 0; j < kTile; j++) {
          sums[i][j] = fma(a[(row + i) * kSize + block + k], b[(column + j) * kSize + block + k], sums[i][j]);
        }
      }
    }
  }

  [[unroll]] for (uint i = 0; i < kTile; i++) {
    [[unroll]] for (uint j = 0; j < kTile; j++) c[(row + i) * kSize + column + j] = sums[i][j];
  }
}
