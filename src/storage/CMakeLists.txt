find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)

riffle_library(storage riffle_expr Parquet::parquet_shared)
target_link_libraries(riffle_storage PRIVATE ZLIB::ZLIB zstd::libzstd_shared ${LZ4_LIBRARY})
set_source_files_properties(parquet/leaf.cc parquet/run_decoder.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
