find_package(GTest REQUIRED)

# Each folder under unit/ tests the library of the same name, as the program tests/test_NAME.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cc)
  if(sources AND TARGET riffle_${folder})
    add_executable(test_${folder} ${sources})
    target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(test_${folder} PRIVATE -O0)
    target_link_libraries(test_${folder} PRIVATE riffle_${folder} GTest::gmock GTest::gtest_main)
    if(first_test)
      target_precompile_headers(test_${folder} REUSE_FROM ${first_test})
    else()
      set(first_test test_${folder})
      target_precompile_headers(${first_test} PRIVATE ${standard_headers} <gmock/gmock.h>)
    endif()
  endif()
endforeach()

# It checks that the manual's list of functions is the registry's.
target_compile_definitions(test_expr PRIVATE RIFFLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_sources(test_stages PRIVATE unit/expr/notation.cc)
target_link_libraries(test_stages PRIVATE riffle_api)
