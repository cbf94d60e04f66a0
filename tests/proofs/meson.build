proofs = executable(
  'proofs',
  'address_test.cpp',
  'floats.cpp',
  'integer_test.cpp',
  'minmax_test.cpp',
  'pairing_test.cpp',
  'prover.cpp',
  'rounding_test.cpp',
  'semantics.cpp',
  'words_test.cpp',
  # Nearly all the time is Z3's.
  override_options: ['optimization=1'],
  dependencies: [compiler_test_dep, dependency('gtest_main'), dependency('z3')],
)
products += proofs
test('proofs', proofs, protocol: 'gtest', timeout: 900)
