driver_dep = declare_dependency(
  link_whole: static_library(
    'driver',
    'hooks.cpp',
    include_directories: inc_halfwave,
    dependencies: mesa_headers_dep,
    gnu_symbol_visibility: 'hidden',
  ),
)

driver_link_args = []
foreach name : ['ld_args_build_id', 'ld_args_bsymbolic', 'ld_args_gc_sections', 'vulkan_icd_link_args']
  driver_link_args += mesa.get_variable(name)
endforeach
