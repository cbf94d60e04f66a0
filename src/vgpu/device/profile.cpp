// SPDX-License-Identifier: MIT
#include "vgpu/device/profile.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>

#include "support/csv_records.h"
#include "support/number.h"
#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

constexpr std::string_view kHeader =
    "Shader,Subgroup size,Dispatches,Waves,Invocations,Instructions,VALU,SALU,SMEM,VMEM,LDS,Branch,Other\n";

class LockedFile {
 public:
  explicit LockedFile(const std::string& path)
      : path_(path), fd_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    check(fd_ >= 0);
    while (flock(fd_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

  // Closing would not be enough if another thread has forked meanwhile.
  ~LockedFile() {
    flock(fd_, LOCK_UN);
    close(fd_);
  }

  std::string read() const {
    const off_t size = lseek(fd_, 0, SEEK_END);
    check(size >= 0);
    std::string text(size, '\0');
    check(pread(fd_, text.data(), size, 0) == size);
    return text;
  }

  // The text never shrinks, since counts only grow.
  void write(std::string_view text) const { check(pwrite(fd_, text.data(), text.size(), 0) == std::ssize(text)); }

 private:
  void check(bool succeeded) const {
    if (!succeeded) throw Fault("cannot update the profile {}: {}", path_, std::strerror(errno));
  }

  const std::string& path_;
  int fd_;
};

}  // namespace

Work& Work::operator+=(const Work& more) {
  dispatches += more.dispatches;
  waves += more.waves;
  invocations += more.invocations;
  for (unsigned category = 0; category < kCategoryCount; ++category)
    instructions[category] += more.instructions[category];
  return *this;
}

void Profile::add(u64 shader_hash, unsigned lanes, const Work& work) {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.shader_hash == shader_hash && entry.lanes == lanes;
  });
  if (found == entries_.end()) {
    entries_.push_back({shader_hash, lanes, work});
  } else {
    found->work += work;
  }
}

void Profile::add_csv(std::string_view text) {
  if (text.starts_with(kHeader)) text.remove_prefix(kHeader.size());
  try {
    support::for_each_record(text, ',', [&](const support::Cells& cells) {
      size_t column = 0;
      const auto next = [&](int base = 10) { return support::parse_number<u64>(cells.at(column++), base).value(); };
      Entry& entry = entries_.emplace_back();
      entry.shader_hash = next(16);
      entry.lanes = next();
      for (u64* count : {&entry.work.dispatches, &entry.work.waves, &entry.work.invocations}) *count = next();
      next();  // The total
      for (u64& count : entry.work.instructions) count = next();
    });
  } catch (const std::exception&) {
    throw Fault("the profile file holds something other than a profile");
  }
}

std::string Profile::csv() const {
  std::string text(kHeader);
  for (const auto& [shader_hash, lanes, work] : entries_) {
    text += fmt::format("{:016x},{},{},{},{},{}", shader_hash, lanes, work.dispatches, work.waves, work.invocations,
                        std::accumulate(work.instructions.begin(), work.instructions.end(), u64{0}));
    for (const u64 count : work.instructions) text += fmt::format(",{}", count);
    text += '\n';
  }
  return text;
}

void Profile::merge_into(const std::string& path) const {
  if (entries_.empty()) return;
  const LockedFile file(path);
  Profile merged;
  merged.add_csv(file.read());
  for (const Entry& entry : entries_) merged.add(entry.shader_hash, entry.lanes, entry.work);
  file.write(merged.csv());
}

}  // namespace halfwave::vgpu
