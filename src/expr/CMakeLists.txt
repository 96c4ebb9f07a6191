find_package(re2 REQUIRED)
find_package(utf8proc REQUIRED)

riffle_library(expr riffle_columns re2::re2 utf8proc::utf8proc)
# The files whose loops gain from being vectorized.
set_source_files_properties(
  build.cc compare_columns.cc evaluator.cc in_list.cc kernel.cc utf8.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
