find_package(GTest CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Tests check behaviour, not speed, and compile several times faster unoptimised.
add_compile_options(-O0)

set(test_environment PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support RANKFOLD_BUILD=${PROJECT_BINARY_DIR}
                     RANKFOLD_MPIRUN=${MPIEXEC_EXECUTABLE})
if(RANKFOLD_SANITIZE)
  # Open MPI leaks, and some tests preload a library of their own.
  list(APPEND test_environment RANKFOLD_SANITIZED=1
       ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=1:verify_asan_link_order=0)
endif()

# rankfold_set_up_tests(LABEL TEST...). A test that exits with 77 has skipped all that it holds.
function(rankfold_set_up_tests label)
  set_tests_properties(${ARGN} PROPERTIES LABELS ${label} TIMEOUT 1200 SKIP_RETURN_CODE 77
                                          ENVIRONMENT "${test_environment}")
endfunction()

# One GoogleTest program a layer: tests/LAYER/*_test.cpp. Each case is a test of its own, so that a skip shows.
include(GoogleTest)
file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(FILTER unit_sources EXCLUDE REGEX "_mpi_test\\.cpp$")
foreach(source IN LISTS unit_sources)
  cmake_path(GET source PARENT_PATH layer)
  if(NOT TARGET ${layer}_test)
    add_executable(${layer}_test)
    target_link_libraries(${layer}_test PRIVATE rankfold::rankfold ${rankfold_private_libraries} GTest::gtest_main)
  endif()
  target_sources(${layer}_test PRIVATE ${source})
  gtest_add_tests(TARGET ${layer}_test SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/${source} TEST_PREFIX ${layer}. TEST_LIST cases)
  rankfold_set_up_tests(unit ${cases})
  set_tests_properties(${cases} PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endforeach()

# One GoogleTest program that runs under MPI: tests/LAYER/*_mpi_test.cpp.
file(GLOB mpi_sources CONFIGURE_DEPENDS */*_mpi_test.cpp)
add_executable(mpi_test support/mpi_main.cpp ${mpi_sources})
target_link_libraries(mpi_test PRIVATE rankfold::rankfold GTest::gtest)
foreach(ranks 1 2 3 7)
  add_test(NAME mpi_${ranks} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/support/run_ranks.py
                                     ${ranks} tests/mpi_test)
  rankfold_set_up_tests(mpi mpi_${ranks})
  # Ranks that believe they have a core each wait by spinning.
  set_tests_properties(mpi_${ranks} PROPERTIES PROCESSORS ${ranks})
endforeach()

# Programs on the public API that the Python tests start: tests/programs/NAME.cpp becomes build/tests/NAME.
file(GLOB program_sources CONFIGURE_DEPENDS programs/*.cpp)
foreach(source IN LISTS program_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE rankfold::rankfold)
endforeach()
target_sources(many_jobs PRIVATE $<TARGET_OBJECTS:rankfold_library>)
add_library(user_library SHARED runtime/user_library.cpp)
target_link_libraries(user_program PRIVATE user_library)

# The library that tests/support/meter.py preloads. Programs without a sanitizer's runtime load it too.
add_library(meter MODULE meter/counts.cpp meter/libc_calls.cpp meter/mpi_calls.cpp)
target_compile_features(meter PRIVATE cxx_std_20)
target_compile_options(meter PRIVATE -O2 -fno-sanitize=all)
target_link_options(meter PRIVATE -fno-sanitize=all)
target_include_directories(meter PRIVATE ${BZIP2_INCLUDE_DIRS})
target_link_libraries(meter PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_library(pretend_lustre MODULE io/pretend_lustre.cpp)
target_compile_features(pretend_lustre PRIVATE cxx_std_20)
target_link_libraries(pretend_lustre PRIVATE ${CMAKE_DL_LIBS})

# Tests through the real binary and real MPI: tests/FOLDER/test_*.py.
file(GLOB scripts CONFIGURE_DEPENDS */test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/support/run_file.py ${script})
  rankfold_set_up_tests(python ${name})
endforeach()
# The longest start first, so that no core is idle at the end.
set_tests_properties(test_memory test_sorts PROPERTIES COST 100)
