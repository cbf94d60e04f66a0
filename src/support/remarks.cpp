// SPDX-License-Identifier: MIT
#include "support/remarks.h"

#include <sstream>

#include "support/number.h"

namespace halfwave::support {

Remarks Remarks::parse(std::string_view text) {
  Remarks remarks;
  std::istringstream records{std::string(text)};
  for (std::string record; std::getline(records, record);) {
    std::istringstream fields(record);
    Remark remark;
    std::string kind;
    std::string line;
    for (std::string* field : {&kind, &remark.rule, &remark.file, &line, &remark.message, &remark.remedy}) {
      std::getline(fields, *field, '\t');
    }
    remark.line = parse_number<unsigned>(line).value_or(0);
    (kind == "rule" ? remarks.rules : kind == "rewrite" ? remarks.rewrites : remarks.misses).push_back(remark);
  }
  return remarks;
}

}  // namespace halfwave::support
