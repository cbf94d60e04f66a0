# The Vulkan layer behind `halfwave run --stats`.
layer_sources = files('layer.cpp', 'recorder.cpp', 'requests.cpp')
