// SPDX-License-Identifier: MIT
#include "tools/stats/comparison.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace halfwave::stats {
namespace {

using Rows = std::vector<const Row*>;
using Pair = std::pair<const Row*, const Row*>;
using Position = std::tuple<std::string_view, uint64_t, const Row*>;
using Key = std::tuple<std::string_view, uint64_t, std::string_view>;

Rows sorted(const std::vector<Row>& rows) {
  Rows pointers;
  for (const Row& row : rows) pointers.push_back(&row);
  std::ranges::sort(pointers, {}, [](const Row* row) { return Position(row->database, row->hash, row); });
  return pointers;
}

std::string_view file_name(const Row& row) {
  return std::string_view(row.database).substr(row.database.rfind('/') + 1);
}

// Moves the rows that share a key into `pairs`. Unless `exact`, a key that several rows have pairs none of them.
void pair_by(Key (*key_of)(const Row&), bool exact, Rows& before, Rows& after, std::vector<Pair>& pairs) {
  std::map<Key, std::pair<Rows, Rows>> groups;
  for (const Row* row : before) groups[key_of(*row)].first.push_back(row);
  for (const Row* row : after) groups[key_of(*row)].second.push_back(row);
  std::set<const Row*> paired;
  for (const auto& [key, group] : groups) {
    const auto& [left, right] = group;
    if (!exact && (left.size() != 1 || right.size() != 1)) continue;
    for (size_t i = 0; i < std::min(left.size(), right.size()); i++) {
      pairs.emplace_back(left[i], right[i]);
      paired.insert({left[i], right[i]});
    }
  }
  for (Rows* rows : {&before, &after}) std::erase_if(*rows, [&](const Row* row) { return paired.contains(row); });
}

// A file's name is enough for a shader compiled alone; an application's pipelines need their hashes.
class Names {
 public:
  Names(const std::vector<Row>& before, const std::vector<Row>& after) {
    for (const std::vector<Row>* rows : {&before, &after}) {
      std::set<std::string_view> seen;
      for (const Row& row : *rows) {
        if (!seen.insert(row.database).second) shared_.insert(row.database);
      }
    }
  }

  bool is_alone(const Row& row) const { return !shared_.contains(row.database); }

  std::string of(const Row& row) const {
    return is_alone(row) ? row.database : fmt::format("{} {:016x} {}", row.database, row.hash, row.executable.name);
  }

 private:
  std::set<std::string_view> shared_;
};

// Pairs a shader with itself, also after its file has been moved or edited. Leaves the rest in place.
std::vector<Pair> pair_rows(Rows& before, Rows& after, const Names& names) {
  std::vector<Pair> pairs;
  pair_by([](const Row& r) { return Key(r.database, r.hash, r.executable.name); }, true, before, after, pairs);
  pair_by([](const Row& r) { return Key(file_name(r), r.hash, r.executable.name); }, false, before, after, pairs);

  // Only a shader with a file of its own is known by name: two pipelines of one application are not the same.
  const auto pair_by_name = [&](Key (*key_of)(const Row&)) {
    Rows alone[2];
    for (Rows* rows : {&before, &after}) {
      Rows& moved = alone[rows == &after];
      std::ranges::copy_if(*rows, std::back_inserter(moved), [&](const Row* row) { return names.is_alone(*row); });
      std::erase_if(*rows, [&](const Row* row) { return names.is_alone(*row); });
    }
    pair_by(key_of, false, alone[0], alone[1], pairs);
    before.insert(before.end(), alone[0].begin(), alone[0].end());
    after.insert(after.end(), alone[1].begin(), alone[1].end());
  };
  pair_by_name([](const Row& r) { return Key(r.database, 0, r.executable.name); });
  pair_by_name([](const Row& r) { return Key(file_name(r), 0, r.executable.name); });

  pair_by([](const Row& r) { return Key({}, r.hash, r.executable.name); }, false, before, after, pairs);
  return pairs;
}

void find_missing(const vulkan::Executable& present, const vulkan::Executable& other, std::set<std::string>& missing) {
  for (const vulkan::Statistic& statistic : present.statistics) {
    if (!is_hash(statistic.name) && !other.statistic(statistic.name)) missing.insert(statistic.name);
  }
}

void summarise(Summary& summary) {
  summary.more_is_better = summary.name == "Subgroups per SIMD" || summary.name == "VOPD";
  std::ranges::sort(summary.changes, {},
                    [&](const Change& change) { return std::pair(summary.loss_percent(change), change.shader); });
  double log_sum = 0;
  size_t ratios = 0;
  for (const Change& change : summary.changes) {
    summary.total_before += change.before;
    summary.total_after += change.after;
    summary.helped += summary.loss_percent(change) < 0;
    summary.hurt += summary.loss_percent(change) > 0;
    if (change.before == 0 || change.after == 0) continue;
    log_sum += std::log(static_cast<double>(change.after) / change.before);
    ratios++;
  }
  if (ratios > 0) summary.geomean_percent = std::expm1(log_sum / ratios) * 100;
}

}  // namespace

double percent_change(double before, double after) { return before == after ? 0 : (after - before) * 100 / before; }
double Change::percent() const { return percent_change(before, after); }
double Summary::total_percent() const { return percent_change(total_before, total_after); }

std::string format_percent(double percent) {
  if (std::isinf(percent)) return "from 0";
  return percent == 0 ? "0.00%" : fmt::format("{:+.2f}%", percent);
}

Comparison::Comparison(const std::vector<Row>& before, const std::vector<Row>& after) {
  const Names names(before, after);
  Rows left = sorted(before);
  Rows right = sorted(after);
  const std::vector<Pair> pairs = pair_rows(left, right, names);
  for (const Row* row : left) only_before.push_back(names.of(*row));
  for (const Row* row : right) only_after.push_back(names.of(*row));

  shaders.reserve(pairs.size());
  for (const auto& [old_row, new_row] : pairs) {
    const std::string& shader = shaders.emplace_back(names.of(*old_row));
    bool differs = false;
    for (const vulkan::Statistic& statistic : old_row->executable.statistics) {
      const std::optional<uint64_t> now = new_row->executable.statistic(statistic.name);
      if (!now || is_hash(statistic.name)) continue;
      auto summary = std::ranges::find(summaries, statistic.name, &Summary::name);
      if (summary == summaries.end()) summary = summaries.insert(summary, {.name = statistic.name});
      summary->changes.push_back({shader, statistic.value, *now});
      differs |= statistic.value != *now;
    }
    changed += differs;
    find_missing(old_row->executable, new_row->executable, one_sided_statistics);
    find_missing(new_row->executable, old_row->executable, one_sided_statistics);
    changed_wave_size += old_row->executable.wave_size != new_row->executable.wave_size;
  }
  for (Summary& summary : summaries) summarise(summary);
}

const Summary* Comparison::find(std::string_view statistic) const {
  const std::string wanted(statistic);
  const auto summary = std::ranges::find_if(
      summaries, [&](const Summary& each) { return !strcasecmp(each.name.c_str(), wanted.c_str()); });
  return summary == summaries.end() ? nullptr : &*summary;
}

std::vector<std::string> find_regressions(const Comparison& comparison, const Summary& metric,
                                          double tolerance_percent) {
  std::vector<std::string> regressions;
  const auto add_losses = [&](const Summary& summary, double tolerance) {
    for (auto change = summary.changes.rbegin(); change != summary.changes.rend(); ++change) {
      if (summary.loss_percent(*change) <= tolerance) break;
      regressions.push_back(fmt::format("{}: {} went from {} to {} ({})", change->shader, summary.name, change->before,
                                        change->after, format_percent(change->percent())));
    }
  };
  add_losses(metric, tolerance_percent);
  for (const char* name : {"Spilled SGPRs", "Spilled VGPRs"}) {
    const Summary* spills = comparison.find(name);
    if (spills && spills != &metric) add_losses(*spills, 0);
  }
  for (const std::string& shader : comparison.only_before)
    regressions.push_back(shader + ": missing from the second file");
  return regressions;
}

}  // namespace halfwave::stats
