// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/catalogue.h"

#include <algorithm>

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {

Catalogue::Catalogue() {
  add_integer_operations(*this);
  add_bit_operations(*this);
  add_float_operations(*this);
  add_min_max_operations(*this);
  add_float_functions(*this);
  add_conversions(*this);
  add_comparisons(*this);
  add_dot_products(*this);
  add_matrix_operations(*this);
  add_derived_operations(*this);
  add_cross_lane_operations(*this);
  add_scalar_operations(*this);
  add_control_operations(*this);
  add_scalar_memory_operations(*this);
  add_vector_memory_operations(*this);
  add_image_operations(*this);
  add_lds_operations(*this);
}

void Catalogue::add(std::string_view names, std::string_view infix, const Operation& operation) {
  for (size_t start = 0, end = 0; start < names.size(); start = end + 1) {
    end = std::min(names.find(' ', start), names.size());
    std::string name(names.substr(start, end - start));
    if (const size_t star = name.find('*'); star != name.npos) name.replace(star, 1, infix);
    if (!operations_.emplace(name, operation).second) throw Fault("{} is defined twice", name);
  }
}

const Operation* Catalogue::find(std::string_view name) const {
  // ACO lists some opcodes twice, for the generations where they have only a VOP3 form.
  if (name.ends_with("_e64")) name.remove_suffix(4);
  const auto found = operations_.find(std::string(name));
  return found == operations_.end() ? nullptr : &found->second;
}

const Operation& Catalogue::operator[](std::string_view name) const {
  const Operation* operation = find(name);
  if (!operation) throw Fault("{} is used before it is defined", name);
  return *operation;
}

const Operation* find_operation(std::string_view name) {
  // Never destroyed: the program's other threads may still be submitting while it exits.
  static const Catalogue& catalogue = *new Catalogue;
  return catalogue.find(name);
}

}  // namespace halfwave::vgpu
