// SPDX-License-Identifier: MIT
// The faces of a cube map, in the order +X, -X, +Y, -Y, +Z, -Z.
#pragma once

#include <array>
#include <cmath>

namespace halfwave::vgpu::cube {

inline constexpr unsigned kFaces = 6;

using Direction = std::array<float, 3>;

// A point in the plane of a face, which itself reaches from -1 to 1.
struct Point {
  unsigned face;
  float s;
  float t;
};

inline Direction direction_of(const Point& point) {
  const auto [face, s, t] = point;
  const float sign = face % 2 == 0 ? 1 : -1;
  return face < 2   ? Direction{sign, -t, -sign * s}
         : face < 4 ? Direction{s, sign, sign * t}
                    : Direction{sign * s, -t, sign};
}

inline Point project(const Direction& direction, unsigned face) {
  const float major = direction[face / 2];
  const auto [x, y, z] = direction;
  if (face < 2) return {face, -z / major, -y / std::abs(major)};
  return face < 4 ? Point{face, x / std::abs(major), z / major} : Point{face, x / major, -y / std::abs(major)};
}

// For a point beyond an edge, the same direction on the neighbouring face.
inline Point on_own_face(const Point& point) {
  const Direction direction = direction_of(point);
  unsigned axis = 0;
  for (unsigned other = 1; other < 3; ++other) {
    if (std::abs(direction[other]) > std::abs(direction[axis])) axis = other;
  }
  return project(direction, 2 * axis + (direction[axis] < 0));
}

}  // namespace halfwave::vgpu::cube
