products += executable('pipelines', 'pipelines.cpp', dependencies: vulkan_client_dep)
