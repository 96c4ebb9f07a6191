riffle_library(cluster riffle_stages ${CMAKE_DL_LIBS})
set_source_files_properties(plugin.cc PROPERTIES
  COMPILE_DEFINITIONS RIFFLE_VERSION="${PROJECT_VERSION}")
