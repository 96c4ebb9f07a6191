riffle_library(storage riffle_expr Parquet::parquet_shared)
target_link_libraries(riffle_storage PRIVATE ZLIB::ZLIB zstd::libzstd_shared ${lz4_library})
# Arrow is built on these, so they add nothing to the start.
target_link_libraries(riffle_storage PRIVATE ${aws-cpp-sdk-s3_library}
  ${aws-cpp-sdk-core_library} ${aws-crt-cpp_library})
# The C library has iconv, but where GNU libiconv is installed, its header is found first.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(riffle_storage PRIVATE ${ICONV_LIBRARY})
endif()
set_source_files_properties(parquet/leaf.cc parquet/run_decoder.cc parquet/zstd/entropy.cc
  text/encoding.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# GCC would gather the offsets into a vector, which takes longer than storing each.
# It ignores this option in a file that has a precompiled header.
set_source_files_properties(text/csv/separators.cc PROPERTIES
  COMPILE_OPTIONS -fno-tree-slp-vectorize SKIP_PRECOMPILE_HEADERS ON)
simd_sources(parquet/bit_unpack.cc text/csv/separators.cc)
