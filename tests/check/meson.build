check_tests = executable(
  'check_tests',
  ['fuzz_test.cpp', 'program_test.cpp', 'reference_test.cpp', 'suite_test.cpp'],
  dependencies: [check_dep, vulkan_client_dep, dependency('gtest_main'), dependency('mpfr')],
  override_options: ['optimization=0'],
)
test('check', check_tests, protocol: 'gtest', timeout: 300)
products += check_tests
