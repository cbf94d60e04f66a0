// SPDX-License-Identifier: MIT
#include "support/csv_records.h"

#include <csv.h>
#include <fmt/core.h>

#include <memory>
#include <stdexcept>

namespace halfwave::support {

constexpr size_t kMaxColumns = 256;

void for_each_record(std::string_view text, char separator, const std::function<void(Cells&)>& visit) {
  struct State {
    Cells cells;
    std::vector<Cells> records;
  } state;
  const auto on_cell = [](void* data, size_t size, void* user) {
    Cells& cells = static_cast<State*>(user)->cells;
    if (cells.size() <= kMaxColumns) cells.emplace_back(static_cast<const char*>(data), size);
  };
  const auto on_record = [](int, void* user) {
    State& self = *static_cast<State*>(user);
    self.records.push_back(std::move(self.cells));
    self.cells.clear();
  };
  const auto deliver = [&] {
    for (Cells& cells : state.records) {
      if (cells.size() > kMaxColumns) throw std::runtime_error(fmt::format("more than {} columns", kMaxColumns));
      visit(cells);
    }
    state.records.clear();
  };

  csv_parser parser;
  csv_init(&parser, CSV_STRICT_FINI | CSV_STRICT | CSV_APPEND_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> cleanup(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' '; });

  // Exceptions must not pass through libcsv, so records are delivered between blocks.
  constexpr size_t kBlockBytes = 1 << 16;
  bool well_formed = true;
  for (size_t at = 0; well_formed && at < text.size(); at += kBlockBytes) {
    const std::string_view block = text.substr(at, kBlockBytes);
    well_formed = csv_parse(&parser, block.data(), block.size(), on_cell, on_record, &state) == block.size();
    deliver();
  }
  if (!well_formed || csv_fini(&parser, on_cell, on_record, &state) != 0) {
    throw std::runtime_error("a quotation mark is stray or never closed");
  }
  deliver();
}

}  // namespace halfwave::support
