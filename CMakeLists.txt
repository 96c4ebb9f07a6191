cmake_minimum_required(VERSION 3.29)
project(Riffle VERSION 0.1.0 LANGUAGES CXX)

option(RIFFLE_PYTHON "Build the Python module" ON)
option(RIFFLE_TESTS "Build the C++ tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

# Defines riffle_NAME from the sources under the current folder, linked to the other arguments.
function(riffle_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(riffle_${name} STATIC ${sources})
  target_link_libraries(riffle_${name} PUBLIC ${ARGN})
endfunction()

# In the order of a query's life. Each depends only on those before it.
foreach(folder base columns expr syntax storage catalog plan exec api cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt)
    add_subdirectory(src/${folder})
  endif()
endforeach()

if(RIFFLE_PYTHON AND EXISTS ${PROJECT_SOURCE_DIR}/python/CMakeLists.txt)
  add_subdirectory(python)
endif()
if(RIFFLE_TESTS)
  add_subdirectory(tests)
endif()
