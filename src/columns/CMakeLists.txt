riffle_library(columns riffle_base hwy::hwy hwy::hwy_contrib)
target_compile_options(riffle_columns PRIVATE $<$<CONFIG:Release>:-O3>)
# Each SIMD target is one more copy of every kernel to compile; these add nothing to their neighbours.
target_compile_definitions(riffle_columns PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
simd_sources(kernels.cc neighbours.cc word_packing.cc word_sort.cc)
