# The Mesa subproject, and its parts as dependencies whose warnings are not ours.

mesa = subproject(
  'mesa',
  default_options: {
    # Mesa's own defaults would win over ours, and NDEBUG changes the layout of NIR.
    'buildtype': get_option('buildtype'),
    'b_ndebug': get_option('b_ndebug'),
    'cpp_std': 'c++17',
    'warning_level': '0',
    'vulkan-drivers': 'amd',
    'gallium-drivers': '',
    'platforms': 'x11,wayland',
    'tools': 'drm-shim',
    'llvm': 'enabled',
    'shared-llvm': 'enabled',
    'opengl': 'false',
    'glx': 'disabled',
    'egl': 'disabled',
    'gbm': 'disabled',
    'gles1': 'disabled',
    'gles2': 'disabled',
    'display-info': 'disabled',
    'libunwind': 'disabled',
    'lmsensors': 'disabled',
    'spirv-tools': 'disabled',
    'valgrind': 'disabled',
    'xmlconfig': 'enabled',
    'zstd': 'enabled',
  },
)
mesa_source_dir = meson.project_source_root() / 'subprojects' / 'mesa-' + mesa.get_variable('project_version')

mesa_headers = []
foreach name : ['idep_nir_headers', 'idep_aco', 'idep_mesautil', 'idep_amd_generated_headers']
  mesa_headers += mesa.get_variable(name).partial_dependency(includes: true, sources: true).as_system()
endforeach
mesa_include_dirs = []
foreach name : ['inc_include', 'inc_src', 'inc_amd', 'inc_amd_common']
  mesa_include_dirs += mesa.get_variable(name)
endforeach
mesa_headers += declare_dependency(include_directories: mesa_include_dirs).as_system()
mesa_headers_dep = declare_dependency(dependencies: mesa_headers, compile_args: mesa.get_variable('pre_args'))

vulkan_header_version = cpp.get_define(
  'VK_HEADER_VERSION',
  prefix: '#include "vulkan/vulkan_core.h"',
  args: '-I' + mesa_source_dir / 'include',
)
vulkan_api_version = '1.4.' + vulkan_header_version
