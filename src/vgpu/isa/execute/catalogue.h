// SPDX-License-Identifier: MIT
// Every implemented operation, by name. Each file of this folder adds one family.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "vgpu/isa/operation.h"

namespace halfwave::vgpu {

class Catalogue {
 public:
  Catalogue();

  // `names` is one name, or several separated by spaces. A * in them stands for `infix`.
  void add(std::string_view names, const Operation& operation) { add(names, "", operation); }
  void add(std::string_view names, std::string_view infix, const Operation& operation);

  const Operation* find(std::string_view name) const;

  // For an operation that is built from one added before it.
  const Operation& operator[](std::string_view name) const;

 private:
  std::unordered_map<std::string, Operation> operations_;
};

void add_integer_operations(Catalogue& catalogue);
void add_bit_operations(Catalogue& catalogue);
void add_float_operations(Catalogue& catalogue);
void add_min_max_operations(Catalogue& catalogue);
void add_float_functions(Catalogue& catalogue);
void add_conversions(Catalogue& catalogue);
void add_comparisons(Catalogue& catalogue);
void add_dot_products(Catalogue& catalogue);
void add_matrix_operations(Catalogue& catalogue);
void add_derived_operations(Catalogue& catalogue);
void add_cross_lane_operations(Catalogue& catalogue);
void add_scalar_operations(Catalogue& catalogue);
void add_control_operations(Catalogue& catalogue);
void add_scalar_memory_operations(Catalogue& catalogue);
void add_vector_memory_operations(Catalogue& catalogue);
void add_image_operations(Catalogue& catalogue);
void add_lds_operations(Catalogue& catalogue);

}  // namespace halfwave::vgpu
