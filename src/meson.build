# The compiler: all of our code that is linked into the driver.

compiler_sources = files(
  'core/remarks.cpp',
  'core/settings.cpp',
  'driver/nir_hooks.cpp',
  'driver/options.cpp',
  'lower/bytes.cpp',
  'lower/dequant/dequant.cpp',
  'lower/dequant/field.cpp',
  'lower/float_rules.cpp',
  'lower/halves.cpp',
  'lower/lanes.cpp',
  'lower/minmax/cover.cpp',
  'lower/minmax/cuts.cpp',
  'lower/minmax/legality.cpp',
  'lower/minmax/minmax.cpp',
  'lower/minmax/network.cpp',
  'lower/multiply.cpp',
  'lower/narrow.cpp',
  'lower/operands.cpp',
  'lower/pack/emit.cpp',
  'lower/pack/graph.cpp',
  'lower/pack/matching.cpp',
  'lower/pack/operations.cpp',
  'lower/pack/order.cpp',
  'lower/pack/pack.cpp',
  'lower/pack/plan.cpp',
  'lower/pack/search.cpp',
  'lower/pack/split.cpp',
  'lower/pass.cpp',
  'lower/pipeline.cpp',
  'lower/ranges.cpp',
  'lower/relax.cpp',
  'lower/round_to_odd.cpp',
  'lower/sums/accumulators.cpp',
  'lower/sums/sum.cpp',
  'lower/sums/sums.cpp',
  'lower/three_bytes.cpp',
  'lower/tighten.cpp',
  'machine/copies.cpp',
  'machine/hints.cpp',
  'machine/hoist.cpp',
  'machine/pass.cpp',
  'machine/pipeline.cpp',
  'machine/unmix.cpp',
  'select/three_input.cpp',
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
