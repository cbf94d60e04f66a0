// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "support/csv_records.h"
#include "support/number.h"
#include "tools/stats/row.h"

namespace halfwave::stats {
namespace {

using support::Cells;
using support::parse_number;

constexpr std::string_view kNotStatistics = "not a statistics file: no row has a column called 'Pipeline hash'";

// A spreadsheet writes the separator of its locale, so take the one that the header uses.
char find_separator(std::string_view text) {
  const size_t name = text.find(kColumnNames[kHash]);
  if (name == std::string_view::npos) throw std::runtime_error(std::string(kNotStatistics));
  const size_t separator = text.find_first_of(",;\t|", name);
  return separator == std::string_view::npos ? ',' : text[separator];
}

// A whole number as a spreadsheet may format it: 18374, 18,374, 18 374 or 18374.00.
std::optional<uint64_t> parse_count(std::string_view text, char decimal_mark) {
  if (text.starts_with("0x")) return parse_number<uint64_t>(text.substr(2), 16);
  for (const char mark : {'.', ','}) {
    const size_t at = text.rfind(mark);
    if (at == std::string_view::npos || text.find_first_not_of('0', at + 1) != std::string_view::npos) continue;
    // Only the locale tells 12.000 from 12,000.
    if (mark == decimal_mark || text.size() - at != 4) {
      text = text.substr(0, at);
      break;
    }
  }

  const std::string_view group_marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
  for (const std::string_view mark : group_marks) {
    if (text.find(mark) > 3) continue;
    std::string digits(text);
    for (size_t at = text.find(mark); at < digits.size(); at += 3) {
      if (digits.compare(at, mark.size(), mark) != 0 || digits.size() < at + mark.size() + 3) return std::nullopt;
      digits.erase(at, mark.size());
    }
    return parse_number<uint64_t>(digits);
  }
  return parse_number<uint64_t>(text);
}

class Parser {
 public:
  explicit Parser(char separator) : decimal_mark_(separator == ';' ? ',' : '.') {}

  void add(Cells& cells) {
    if (std::ranges::all_of(cells, &std::string::empty)) return;
    if (std::ranges::find(cells, kColumnNames[kHash]) != cells.end()) return read_header(cells);
    if (!header_.empty()) read_row(cells);  // what comes before the header is a title
  }

  bool found_header() const { return !header_.empty(); }
  std::vector<Row> take_rows() { return std::move(rows_); }

 private:
  void read_header(Cells& cells) {
    header_ = std::move(cells);
    while (header_.back().empty()) header_.pop_back();
    for (size_t column = 0; column < kColumnCount; column++) {
      positions_[column] = std::ranges::find(header_, kColumnNames[column]) - header_.begin();
    }
    for (const Column column : {kDatabase, kExecutable}) {
      if (positions_[column] == header_.size()) {
        throw std::runtime_error(fmt::format("the column '{}' is missing", kColumnNames[column]));
      }
    }
    for (const std::string& name : header_) {
      if (!name.empty() && std::ranges::count(header_, name) > 1) {
        throw std::runtime_error(fmt::format("two columns are called '{}'", name));
      }
    }
  }

  void read_row(Cells& cells) {
    while (cells.size() > header_.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != header_.size()) {
      throw std::runtime_error(fmt::format("it has {} cells, but the header has {}", cells.size(), header_.size()));
    }
    // A row of totals or units is no shader.
    if (cells[positions_[kHash]].empty() && cells[positions_[kExecutable]].empty()) return;
    cells.emplace_back();  // stands in for an absent column
    const auto count = [&](Column column) { return parse_count(cells[positions_[column]], decimal_mark_).value_or(0); };
    const auto text = [&](Column column) {
      const std::string& cell = cells[positions_[column]];
      return cell.starts_with('\'') && needs_text_mark(cell.substr(1)) ? cell.substr(1) : cell;
    };

    const std::optional<uint64_t> hash = parse_number<uint64_t>(cells[positions_[kHash]], 16);
    if (!hash) {
      throw std::runtime_error(
          fmt::format("the Pipeline hash '{}' is not hexadecimal; in a spreadsheet, import that column as text",
                      cells[positions_[kHash]]));
    }
    rows_.push_back({text(kDatabase),
                     text(kType),
                     *hash,
                     count(kWallTime),
                     count(kPipelineTime),
                     count(kStageTime),
                     {.name = text(kExecutable),
                      .wave_size = static_cast<uint32_t>(count(kWaveSize)),
                      .statistics = read_statistics(cells)}});
  }

  std::vector<vulkan::Statistic> read_statistics(const Cells& cells) {
    std::vector<vulkan::Statistic> statistics;
    for (size_t column = 0; column < header_.size(); column++) {
      const std::string& name = header_[column];
      if (name.empty() || cells[column].empty() || std::ranges::count(positions_, column) > 0) continue;
      const std::optional<uint64_t> value = parse_count(cells[column], decimal_mark_);
      if (value) statistics.push_back({name, *value});
      if (is_hash(name)) continue;  // a spreadsheet may round hashes, and no report needs them

      // A column with no numbers at all holds someone's notes.
      Contents& seen = contents_[name];
      if (value) seen.has_number = true;
      if (!value && seen.other.empty()) seen.other = cells[column];
      if (seen.has_number && !seen.other.empty()) {
        throw std::runtime_error(
            fmt::format("'{}' in the column '{}'{} is not a whole number", seen.other, name, value ? " above" : ""));
      }
    }
    return statistics;
  }

  struct Contents {
    bool has_number = false;
    std::string other;
  };

  char decimal_mark_;
  Cells header_;
  std::array<size_t, kColumnCount> positions_{};
  std::map<std::string, Contents> contents_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> parse_csv(std::string_view text) {
  const char separator = find_separator(text);
  Parser parser(separator);
  size_t row = 1;
  try {
    support::for_each_record(text, separator, [&](Cells& cells) {
      parser.add(cells);
      row++;
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("row {}: {}", row, error.what()));
  }
  if (!parser.found_header()) throw std::runtime_error(std::string(kNotStatistics));
  return parser.take_rows();
}

}  // namespace halfwave::stats
