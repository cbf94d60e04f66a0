# The compiler: all of our code that is linked into the driver.

compiler_sources = files(
  'aco/copies.cpp',
  'aco/hints.cpp',
  'aco/hoist.cpp',
  'aco/pass.cpp',
  'aco/pipeline.cpp',
  'aco/three_input.cpp',
  'aco/unmix.cpp',
  'analysis/float_rules.cpp',
  'analysis/halves.cpp',
  'analysis/lanes.cpp',
  'analysis/ranges.cpp',
  'hooks/nir_hooks.cpp',
  'hooks/options.cpp',
  'hooks/remarks.cpp',
  'hooks/settings.cpp',
  'nir/bytes.cpp',
  'nir/dequant/dequant.cpp',
  'nir/dequant/field.cpp',
  'nir/minmax/cover.cpp',
  'nir/minmax/cuts.cpp',
  'nir/minmax/legality.cpp',
  'nir/minmax/minmax.cpp',
  'nir/minmax/network.cpp',
  'nir/multiply.cpp',
  'nir/narrow.cpp',
  'nir/operands.cpp',
  'nir/pack/emit.cpp',
  'nir/pack/graph.cpp',
  'nir/pack/matching.cpp',
  'nir/pack/operations.cpp',
  'nir/pack/order.cpp',
  'nir/pack/pack.cpp',
  'nir/pack/plan.cpp',
  'nir/pack/search.cpp',
  'nir/pack/split.cpp',
  'nir/pass.cpp',
  'nir/pipeline.cpp',
  'nir/relax.cpp',
  'nir/sums/accumulators.cpp',
  'nir/sums/sum.cpp',
  'nir/sums/sums.cpp',
  'repairs/round_to_odd.cpp',
  'repairs/three_bytes.cpp',
  'repairs/tighten.cpp',
  'target/chip.cpp',
  'target/costs.cpp',
)

compiler_library = static_library(
  'compiler',
  compiler_sources,
  include_directories: inc_halfwave,
  dependencies: mesa_headers_dep,
  gnu_symbol_visibility: 'inlineshidden',
)

driver_link_args = []
foreach name : ['ld_args_build_id', 'ld_args_bsymbolic', 'ld_args_gc_sections', 'vulkan_icd_link_args']
  driver_link_args += mesa.get_variable(name)
endforeach
