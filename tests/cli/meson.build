products += executable('application', 'application.cpp', dependencies: [vulkan_client_dep, dependency('threads')])
