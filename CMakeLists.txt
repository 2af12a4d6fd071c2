cmake_minimum_required(VERSION 3.22)
# CMake finds HDF5 only with C enabled.
project(rankfold VERSION 0.2.0 DESCRIPTION "MapReduce for MPI clusters" LANGUAGES C CXX)

option(RANKFOLD_TESTS "Build the tests (needs GoogleTest)" OFF)
option(RANKFOLD_EXAMPLES "Build the programs in examples/ (the tests do too)" OFF)
option(RANKFOLD_INSTALL "Build the shared library, and add the rules for installing and packaging"
       ${PROJECT_IS_TOP_LEVEL})
option(RANKFOLD_PYTHON "Build the Python package, where Python's headers and pybind11 are found"
       ${PROJECT_IS_TOP_LEVEL})
option(RANKFOLD_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(RANKFOLD_FUZZ "Build the fuzzers (needs Clang; see tools/fuzz)" OFF)
option(RANKFOLD_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)

add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${RANKFOLD_WERROR}>:-Werror>)
if(RANKFOLD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/rankfold/*.cpp jobs/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/cli/main\\.cpp$")
add_library(rankfold_library STATIC ${library_sources})
add_library(rankfold::rankfold ALIAS rankfold_library)
set_target_properties(rankfold_library PROPERTIES OUTPUT_NAME rankfold POSITION_INDEPENDENT_CODE ON)
target_compile_features(rankfold_library PUBLIC cxx_std_20)
# Fused multiply-add would make results depend on the instruction set. A job's inner loops are compiled with
# the job, so a project that has chosen no build type is optimised too.
set(rankfold_job_options -ffp-contract=off $<$<STREQUAL:$<CONFIG>,>:-O3>)
target_compile_options(rankfold_library PUBLIC ${rankfold_job_options} PRIVATE -fno-semantic-interposition)
target_compile_definitions(rankfold_library PRIVATE RANKFOLD_VERSION="${PROJECT_VERSION}")
# The commands' headers are included as rankfold/jobs/NAME.h, which is where they are installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/rankfold)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/jobs ${PROJECT_BINARY_DIR}/include/rankfold/jobs SYMBOLIC)
target_include_directories(rankfold_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                   $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(rankfold_library PUBLIC ${rankfold_public_libraries} PRIVATE ${rankfold_private_libraries})

include(cmake/unity.cmake)
rankfold_group_by_folder(rankfold_library ${library_sources})
include(cmake/thrift.cmake)
include(cmake/embed.cmake)
rankfold_embed(jobs/geowords/word_map.cpp
               kPage jobs/geowords/map/page.html
               kData jobs/geowords/map/data.js
               kView jobs/geowords/map/view.js
               kScript jobs/geowords/map/page.js
               kOutline jobs/geowords/map/outline.txt)

# Nothing refers to a command's registration, so the linker would not take it from the archive.
add_executable(rankfold src/rankfold/cli/main.cpp $<TARGET_OBJECTS:rankfold_library>)
target_link_libraries(rankfold PRIVATE rankfold::rankfold)

if(RANKFOLD_PYTHON)
  include(cmake/python.cmake)
endif()

if(RANKFOLD_INSTALL)
  include(cmake/install.cmake)
endif()

if(RANKFOLD_TESTS OR RANKFOLD_EXAMPLES)
  file(GLOB example_sources CONFIGURE_DEPENDS examples/*.cpp)
  foreach(source IN LISTS example_sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples)
    target_link_libraries(${name} PRIVATE rankfold::rankfold)
  endforeach()
endif()

if(RANKFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(RANKFOLD_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
