# The conformance suite and the fuzzer. Only halfwave-worker calls Vulkan.

check_base_deps = [support_dep, dependency('threads'), declare_dependency(compile_args: '-Wno-missing-field-initializers')]

check_core_library = static_library(
  'check_core',
  files(
    'program/float_format.cpp',
    'program/program.cpp',
    'program/records.cpp',
    'program/scopes.cpp',
    'program/spirv.cpp',
    'program/spirv_names.cpp',
    'program/text.cpp',
    'program/validate.cpp',
    'reference/evaluate.cpp',
    'reference/integer.cpp',
    'reference/mismatch.cpp',
    'reference/operations.cpp',
    'reference/real.cpp',
    'reference/subgroups.cpp',
    'run/protocol.cpp',
  ),
  dependencies: check_base_deps,
  # The reference's exact sums rely on each operation being rounded.
  cpp_args: '-ffp-contract=off',
)

# A run spends almost no time in these, and optimising them would triple their build time.
check_library = static_library(
  'check',
  files(
    'fuzz/float_idioms.cpp',
    'fuzz/flow_idioms.cpp',
    'fuzz/generate.cpp',
    'fuzz/integer_idioms.cpp',
    'fuzz/kernel.cpp',
  'fuzz/memory.cpp',
    'fuzz/minmax_idioms.cpp',
    'fuzz/ordinary/expressions.cpp',
    'fuzz/ordinary/statements.cpp',
    'fuzz/pool.cpp',
    'fuzz/shrink.cpp',
    'fuzz/trial.cpp',
  'fuzz/word_idioms.cpp',
    'program/builder.cpp',
    'program/integer_spellings.cpp',
  'program/networks.cpp',
    'report/calibration.cpp',
    'report/probes.cpp',
    'report/report.cpp',
    'report/speed.cpp',
    'run/in_order.cpp',
    'run/worker.cpp',
    'suite/bytes.cpp',
    'suite/case.cpp',
    'suite/chip.cpp',
    'suite/dequant.cpp',
    'suite/dot2.cpp',
    'suite/half.cpp',
    'suite/instructions.cpp',
    'suite/integers.cpp',
  'suite/med3.cpp',
    'suite/med3_float.cpp',
    'suite/memory.cpp',
    'suite/pack.cpp',
    'suite/pack_kernels.cpp',
    'suite/precise.cpp',
    'suite/results.cpp',
    'suite/runner.cpp',
  ),
  dependencies: [check_base_deps, dependency('pugixml')],
  override_options: ['optimization=0'],
)

check_dep = declare_dependency(link_with: [check_core_library, check_library], dependencies: check_base_deps)

check_worker_sources = files('report/kernels.cpp', 'run/worker_main.cpp') + configure_file(
  input: 'report/kernel_sources.h.in',
  output: 'kernel_sources.h',
  configuration: {
    'MATMUL': fs.read('../../demo/matmul.comp'),
    'MEDIAN': fs.read('../../demo/median.comp'),
    'MODEL': fs.read('report/model.comp'),
  },
)
