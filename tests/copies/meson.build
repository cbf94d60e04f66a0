copies_test = executable(
  'copies_test',
  ['copies_test.cpp', 'lowering.cpp', '../vgpu/assembler.cpp', '../vgpu/test_wave.cpp'],
  dependencies: [compiler_test_dep, vgpu_dep, dependency('gtest_main')],
  override_options: ['optimization=1'],
)
products += copies_test
test('copies', copies_test, protocol: 'gtest', timeout: 900)
