// SPDX-License-Identifier: MIT
#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

#include "tools/stats/row.h"

namespace halfwave::stats {
namespace {

std::string text_field(std::string_view text) {
  std::string field = (needs_text_mark(text) ? "'" : "") + std::string(text);
  // Fossilize quotes nothing, so we quote only what a reader could split or trim.
  if (field.find_first_of(",;\t\"\r\n") == std::string::npos && !field.starts_with(' ') && !field.ends_with(' ')) {
    return field;
  }
  std::string quoted(csv_write(nullptr, 0, field.data(), field.size()), '\0');
  csv_write(quoted.data(), quoted.size(), field.data(), field.size());
  return quoted;
}

std::vector<std::string_view> statistic_names(const std::vector<Row>& rows) {
  std::vector<std::string_view> names;
  for (const Row& row : rows) {
    for (const vulkan::Statistic& statistic : row.executable.statistics) {
      if (std::ranges::find(names, statistic.name) == names.end()) names.emplace_back(statistic.name);
    }
  }
  return names;
}

}  // namespace

std::string to_csv(const std::vector<Row>& rows) {
  const std::vector<std::string_view> statistics = statistic_names(rows);
  std::string csv;
  for (const std::string_view name : kColumnNames) csv += fmt::format("{}{}", csv.empty() ? "" : ",", name);
  for (const std::string_view name : statistics) csv += "," + text_field(name);
  csv += '\n';

  for (const Row& row : rows) {
    csv += fmt::format("{},{},{:016x},{},{},{},{},{}", text_field(row.database), text_field(row.type), row.hash,
                       row.wall_ns, row.pipeline_ns, row.stage_ns, text_field(row.executable.name),
                       row.executable.wave_size);
    for (const std::string_view name : statistics) {
      csv += ',';
      if (const std::optional<uint64_t> value = row.executable.statistic(name)) {
        csv += name.ends_with(" hash") ? fmt::format("0x{:016x}", *value) : std::to_string(*value);
      }
    }
    csv += '\n';
  }
  return csv;
}

}  // namespace halfwave::stats
