products += executable('run_cases', 'run_cases.cpp', dependencies: vulkan_client_dep)
