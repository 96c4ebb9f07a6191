riffle_library(stages riffle_exec)
set_source_files_properties(wire/archive.cc PROPERTIES
  COMPILE_DEFINITIONS RIFFLE_VERSION="${PROJECT_VERSION}")
