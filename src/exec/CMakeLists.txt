riffle_library(exec riffle_plan)
# The files whose loops gain from being vectorized.
set_source_files_properties(
  aggregate/shortcuts.cc contenders/coarse_keys.cc scan/partial_batch.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
