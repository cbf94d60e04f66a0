// SPDX-License-Identifier: MIT
#include "vgpu/shim/descriptors.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>

namespace halfwave::vgpu {
namespace {

// How many of our descriptors have each remainder.
constinit std::array<std::atomic<unsigned>, 1024> bound_counts{};

std::atomic<unsigned>& bound_count(int fd) { return bound_counts[static_cast<unsigned>(fd) % bound_counts.size()]; }

struct Table {
  std::mutex mutex;
  std::map<int, std::shared_ptr<File>> files;
  pid_t owner = getpid();
};

// Never destroyed: the program closes descriptors until its very end.
Table& table() {
  static Table& instance = *[] {
    pthread_atfork([] { table().mutex.lock(); }, [] { table().mutex.unlock(); },
                   [] {
                     table().owner = getpid();
                     table().mutex.unlock();
                   });
    return new Table;
  }();
  return instance;
}

}  // namespace

void bind_descriptor(int fd, std::shared_ptr<File> file) {
  if (fd < 0) return;
  const std::lock_guard lock(table().mutex);
  if (table().files.insert_or_assign(fd, std::move(file)).second) ++bound_count(fd);
}

void unbind_descriptor(int fd) {
  // A child of vfork shares our memory, but closes its own descriptors.
  if (bound_count(fd) == 0 || getpid() != table().owner) return;
  decltype(Table::files)::node_type closed;  // Destroyed once the lock is released.
  const std::lock_guard lock(table().mutex);
  closed = table().files.extract(fd);
  if (closed) --bound_count(fd);
}

std::shared_ptr<File> find_descriptor(int fd) {
  if (fd < 0 || bound_count(fd) == 0) return nullptr;
  const std::lock_guard lock(table().mutex);
  const auto found = table().files.find(fd);
  return found == table().files.end() ? nullptr : found->second;
}

int export_descriptor(std::shared_ptr<File> file, u64 size) {
  const int fd = memfd_create("halfwave-object", MFD_CLOEXEC);
  if (fd < 0) fail(errno);
  if (ftruncate(fd, size) != 0) {
    close(fd);
    fail(EFBIG);
  }
  bind_descriptor(fd, std::move(file));
  return fd;
}

}  // namespace halfwave::vgpu
