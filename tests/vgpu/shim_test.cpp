// SPDX-License-Identifier: MIT
// The kernel interface, used through libdrm as the driver uses it. This program links the library instead of preloading
// it.
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <xf86drm.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <span>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr uint64_t kPage = 4096;
constexpr uint64_t kGiB = uint64_t{1} << 30;
constexpr const char* kNode = "/dev/dri/renderD128";

// Allocated, and mapped for both the CPU and the GPU.
class Buffer {
 public:
  Buffer(amdgpu_device_handle device, uint64_t bytes) : bytes_(bytes) {
    amdgpu_bo_alloc_request request = {.alloc_size = bytes, .preferred_heap = AMDGPU_GEM_DOMAIN_GTT};
    void* mapping = nullptr;
    if (amdgpu_bo_alloc(device, &request, &handle) != 0 || amdgpu_bo_cpu_map(handle, &mapping) != 0 ||
        amdgpu_va_range_alloc(device, amdgpu_gpu_va_range_general, bytes, kPage, 0, &address, &range_, 0) != 0 ||
        amdgpu_bo_va_op(handle, 0, bytes, address, 0, AMDGPU_VA_OP_MAP) != 0) {
      throw std::runtime_error("cannot make a buffer");
    }
    dwords = {static_cast<uint32_t*>(mapping), bytes / 4};
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  ~Buffer() {
    amdgpu_bo_va_op(handle, 0, bytes_, address, 0, AMDGPU_VA_OP_UNMAP);
    amdgpu_va_range_free(range_);
    amdgpu_bo_cpu_unmap(handle);
    amdgpu_bo_free(handle);
  }

  amdgpu_bo_handle handle = nullptr;
  uint64_t address = 0;
  std::span<uint32_t> dwords;

 private:
  uint64_t bytes_;
  amdgpu_va_handle range_ = nullptr;
};

int64_t deadline_in(std::chrono::nanoseconds time) {
  return (std::chrono::steady_clock::now().time_since_epoch() + time).count();
}

class Shim : public testing::Test {
 protected:
  void SetUp() override {
    uint32_t major = 0;
    uint32_t minor = 0;
    ASSERT_EQ(amdgpu_device_initialize(fd_, &major, &minor, &device_), 0) << "HALFWAVE_GPU must name a chip";
    ASSERT_EQ(amdgpu_cs_ctx_create(device_, &context_), 0);
  }

  void TearDown() override {
    amdgpu_cs_ctx_free(context_);
    amdgpu_device_deinitialize(device_);
    close(fd_);
  }

  uint32_t create_sync_object() const {
    uint32_t handle = 0;
    EXPECT_EQ(drmSyncobjCreate(fd_, 0, &handle), 0);
    return handle;
  }

  int wait(uint32_t handle, uint64_t point, std::chrono::nanoseconds time) const {
    return drmSyncobjTimelineWait(fd_, &handle, &point, 1, deadline_in(time), DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
                                  nullptr);
  }

  // Has the GPU write a dword, then signal.
  int submit_write(uint64_t address, uint32_t value, uint32_t sync_object, uint64_t point, uint32_t ring = 0) const {
    const Buffer commands(device_, kPage);
    const std::array<uint32_t, 5> packet = {0xc0033700, 5 << 8, uint32_t(address), uint32_t(address >> 32), value};
    std::ranges::copy(packet, commands.dwords.begin());
    drm_amdgpu_cs_chunk_ib buffer = {
        .va_start = commands.address, .ib_bytes = sizeof packet, .ip_type = AMDGPU_HW_IP_COMPUTE, .ring = ring};
    drm_amdgpu_cs_chunk_syncobj signal = {.handle = sync_object, .point = point};
    std::array<drm_amdgpu_cs_chunk, 2> chunks = {{
        {AMDGPU_CHUNK_ID_IB, sizeof buffer / 4, reinterpret_cast<uintptr_t>(&buffer)},
        {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, sizeof signal / 4, reinterpret_cast<uintptr_t>(&signal)},
    }};
    return amdgpu_cs_submit_raw2(device_, context_, 0, chunks.size(), chunks.data(), nullptr);
  }

  int fd_ = open(kNode, O_RDWR | O_CLOEXEC);
  amdgpu_device_handle device_ = nullptr;
  amdgpu_context_handle context_ = nullptr;
};

TEST_F(Shim, HoldsMoreThanFourGibibytes) {
  const uint32_t fence = create_sync_object();
  std::vector<std::unique_ptr<Buffer>> buffers;
  for (uint32_t i = 1; i <= 6; ++i) {
    buffers.push_back(std::make_unique<Buffer>(device_, kGiB));
    ASSERT_EQ(submit_write(buffers.back()->address + kGiB - 4, i, fence, i), 0);
  }
  for (uint32_t i = 1; i <= 6; ++i) EXPECT_EQ(buffers[i - 1]->dwords.back(), i);
  EXPECT_THROW(Buffer(device_, 1024 * kGiB), std::runtime_error);
}

// The shim's buffers are shared anonymous mappings.
long count_buffers_and_descriptors() {
  long count = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) count += line.find(" rw-s ") != std::string::npos;
  return count;
}

TEST_F(Shim, LeaksNothingAndReusesNoContents) {
  const uint32_t fence = create_sync_object();
  const long before = count_buffers_and_descriptors();
  for (uint32_t round = 1; round <= 1000; ++round) {
    const Buffer buffer(device_, kGiB / 4);
    ASSERT_EQ(buffer.dwords[0], 0U);
    ASSERT_EQ(submit_write(buffer.address, round, fence, round), 0);
    ASSERT_EQ(buffer.dwords[0], round);
    if (round == 1) {
      ASSERT_GT(count_buffers_and_descriptors(), before);
    }
  }
  EXPECT_EQ(count_buffers_and_descriptors(), before);
}

TEST_F(Shim, AChildGetsMemoryOfItsOwn) {
  const pid_t child = fork();
  if (child == 0) {
    const Buffer buffer(device_, kPage);
    buffer.dwords[0] = 1;
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(Buffer(device_, kPage).dwords[0], 0U);
}

TEST_F(Shim, MapsABufferAtAChosenAddress) {
  const Buffer buffer(device_, 2 * kPage);
  buffer.dwords[kPage / 4] = 42;
  drm_amdgpu_gem_mmap request{};
  ASSERT_EQ(amdgpu_bo_export(buffer.handle, amdgpu_bo_handle_type_kms, &request.in.handle), 0);
  ASSERT_EQ(drmCommandWriteRead(fd_, DRM_AMDGPU_GEM_MMAP, &request, sizeof request), 0);
  void* place = mmap(nullptr, kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mmap(place, kPage, PROT_READ, MAP_SHARED | MAP_FIXED, fd_, request.out.addr_ptr + kPage), place);
  EXPECT_EQ(*static_cast<uint32_t*>(place), 42U);
  EXPECT_EQ(mmap(nullptr, 3 * kPage, PROT_READ, MAP_SHARED, fd_, request.out.addr_ptr), MAP_FAILED);
  munmap(place, kPage);
}

TEST_F(Shim, FencesReallyWait) {
  uint32_t fence = create_sync_object();
  EXPECT_NE(create_sync_object(), fence);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(wait(fence, 0, 20ms), -ETIME);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 20ms);
  ASSERT_EQ(drmSyncobjSignal(fd_, &fence, 1), 0);
  EXPECT_EQ(wait(fence, 0, 0ms), 0);
  ASSERT_EQ(drmSyncobjReset(fd_, &fence, 1), 0);
  EXPECT_EQ(wait(fence, 0, 0ms), -ETIME);
}

TEST_F(Shim, AnExportedTimelineIsTheSameObject) {
  uint32_t timeline = create_sync_object();
  int exported = -1;
  uint32_t imported = 0;
  ASSERT_EQ(drmSyncobjHandleToFD(fd_, timeline, &exported), 0);
  ASSERT_EQ(drmSyncobjFDToHandle(fd_, exported, &imported), 0);
  close(exported);
  uint64_t point = 5;
  ASSERT_EQ(drmSyncobjTimelineSignal(fd_, &timeline, &point, 1), 0);
  EXPECT_EQ(wait(imported, 5, 0ms), 0);
  EXPECT_EQ(wait(imported, 6, 0ms), -ETIME);
}

// The threads take turns through a timeline, while each allocates and frees on its own.
TEST_F(Shim, SeveralThreadsSubmit) {
  constexpr uint32_t kThreads = 4;
  constexpr uint32_t kTurns = 400;
  const Buffer counter(device_, kPage);
  const uint32_t timeline = create_sync_object();
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (uint32_t ring = 0; ring < kThreads; ++ring) {
      threads.emplace_back([&, ring] {
        const Buffer own(device_, kPage);
        const uint32_t own_fence = create_sync_object();
        for (uint32_t turn = ring; turn < kTurns; turn += kThreads) {
          ASSERT_EQ(submit_write(own.address, turn, own_fence, turn + 1, ring), 0);
          ASSERT_EQ(turn == 0 ? 0 : wait(timeline, turn, 60s), 0);
          ASSERT_EQ(submit_write(counter.address, counter.dwords[0] + 1, timeline, turn + 1, ring), 0);
        }
      });
    }
  }
  EXPECT_EQ(counter.dwords[0], kTurns);
}

TEST_F(Shim, AFaultLosesTheContextAndEndsTheWaitsForIt) {
  const Buffer buffer(device_, kPage);
  const uint32_t fence = create_sync_object();
  const std::jthread waiter([&] { EXPECT_EQ(wait(fence, 1, 1h), -ECANCELED); });
  testing::internal::CaptureStderr();
  EXPECT_EQ(submit_write(0x10, 1, fence, 1), -ENODATA);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("is lost: write to unmapped memory at 0x10"),
            std::string::npos);
  EXPECT_EQ(submit_write(buffer.address, 1, fence, 2), -ECANCELED);
  EXPECT_EQ(buffer.dwords[0], 0U);
}

TEST_F(Shim, AnswersTheStatCallsOfOldGlibc) {
  struct stat by_path{};
  struct stat by_descriptor{};
  ASSERT_EQ(
      reinterpret_cast<int (*)(int, const char*, struct stat*)>(dlsym(RTLD_DEFAULT, "__xstat64"))(1, kNode, &by_path),
      0);
  ASSERT_EQ(
      reinterpret_cast<int (*)(int, int, struct stat*)>(dlsym(RTLD_DEFAULT, "__fxstat64"))(1, fd_, &by_descriptor), 0);
  EXPECT_TRUE(S_ISCHR(by_path.st_mode));
  EXPECT_EQ(by_descriptor.st_rdev, by_path.st_rdev);
}

}  // namespace
