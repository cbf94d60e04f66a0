proofs = executable(
  'proofs',
  'floats.cpp',
  'integer_test.cpp',
  'minmax_test.cpp',
  'pairing_test.cpp',
  'prover.cpp',
  'rounding_test.cpp',
  'semantics.cpp',
  include_directories: inc_halfwave,
  # Nearly all the time is Z3's.
  override_options: ['optimization=1'],
  cpp_args: '-Wno-missing-field-initializers',
  link_with: [compiler_library, mesa.get_variable('libamd_common')],
  dependencies: [
    mesa_headers_dep,
    mesa.get_variable('idep_nir').partial_dependency(links: true, link_args: true),
    dependency('gtest_main'),
    dependency('z3'),
  ],
)
products += proofs
test('proofs', proofs, protocol: 'gtest', timeout: 900)
