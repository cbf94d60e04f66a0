// SPDX-License-Identifier: MIT
#include "tools/check/suite/chip.h"

#include <cctype>
#include <string>

namespace halfwave::check {

std::optional<Chip> identify_chip(std::string_view device_name) {
  constexpr std::string_view kMarker = "RADV ";
  const size_t marker = device_name.rfind(kMarker);
  if (marker == std::string_view::npos) return std::nullopt;
  const std::string_view rest = device_name.substr(marker + kMarker.size());
  std::string family(rest.substr(0, rest.find_first_of(" )")));
  for (char& letter : family) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const vgpu::Chip* chip = vgpu::find_executed_chip(family);
  return chip ? std::optional(Chip{*chip}) : std::nullopt;
}

}  // namespace halfwave::check
