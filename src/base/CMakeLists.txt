riffle_library(base Arrow::arrow_shared fmt::fmt Threads::Threads)
target_include_directories(riffle_base PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
