# For tests that call the compiler or ACO themselves.
compiler_test_dep = declare_dependency(
  link_with: [
    static_library('test_chip', 'test_chip.cpp', include_directories: inc_halfwave, dependencies: mesa_headers_dep),
    compiler_library,
    mesa.get_variable('libamd_common'),
  ],
  include_directories: [inc_halfwave, include_directories('.')],
  compile_args: '-Wno-missing-field-initializers',
  dependencies: [
    mesa_headers_dep,
    mesa.get_variable('idep_aco').partial_dependency(links: true, link_args: true),
    mesa.get_variable('idep_nir').partial_dependency(links: true, link_args: true),
  ],
)

subdir('cli')
subdir('check')
subdir('cases')
subdir('vgpu')
subdir('copies')
subdir('proofs')
subdir('driver')
