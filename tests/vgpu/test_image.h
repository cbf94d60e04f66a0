// SPDX-License-Identifier: MIT
// Images for tests and benchmarks that give the same work to the virtual GPU and to lavapipe.
#pragma once

#include <functional>

#include "tools/vulkan/buffer.h"
#include "tools/vulkan/pipeline.h"

namespace halfwave::vulkan::test {

struct Shape {
  VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
  VkExtent3D extent = {37, 21, 1};
  uint32_t levels = 1;
  uint32_t layers = 1;
  VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL;
};

// Runs what `record` records, and waits until the CPU can read the results.
void run_commands(const Device& device, const std::function<void(VkCommandBuffer)>& record);

// It stays in the general layout. Only one aspect of a depth and stencil format is used.
class Image {
 public:
  Image(const Device& device, VkFormat format, const Shape& shape, VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT,
        VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT);

  // The levels follow each other, and each holds all layers.
  void upload(const std::vector<uint32_t>& words) const;
  void fill_randomly(uint32_t seed) const;
  std::vector<uint32_t> download() const;

  Owned<VkImageView> view(uint32_t first_level = 0, uint32_t first_layer = 0,
                          const VkComponentMapping& components = {}) const;
  VkImage handle() const { return image_.get(); }
  VkImageSubresourceRange everything() const { return {aspect_, 0, shape_.levels, 0, shape_.layers}; }

 private:
  void allocate();
  void lay_out_levels();

  const Device* device_;
  VkFormat format_;
  Shape shape_;
  VkImageAspectFlags aspect_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  std::vector<VkBufferImageCopy> levels_;
  size_t bytes_ = 0;
};

// The shader has the image at binding 0, with the sampler unless it is a storage image, and buffers at the next ones.
void dispatch_on_image(const Pipeline& pipeline, VkImageView view, VkSamplerCreateInfo sampler,
                       const std::vector<const Buffer*>& buffers, uint32_t workgroups);

}  // namespace halfwave::vulkan::test
