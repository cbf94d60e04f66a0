// SPDX-License-Identifier: MIT
#include "tools/check/run/in_order.h"

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace halfwave::check {

void run_in_order(size_t count, unsigned threads, const std::function<Job()>& make_job) {
  std::atomic<size_t> started = 0;
  std::mutex mutex;
  std::map<size_t, std::function<void()>> waiting;
  size_t handled = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    try {
      const Job job = make_job();
      for (size_t index = started++; index < count; index = started++) {
        std::function<void()> handler = job(index);
        const std::scoped_lock lock(mutex);
        waiting.emplace(index, std::move(handler));
        for (; waiting.contains(handled); handled++) waiting.extract(handled).mapped()();
      }
    } catch (const std::exception&) {
      started = count;
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> pool;
    while (pool.size() < std::min<size_t>(threads, count)) pool.emplace_back(work);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace halfwave::check
