# tools/fuzz builds this folder with Clang: NAME.cpp becomes fuzz_NAME.

# The parsers are compiled with the fuzzer's probes, and a new format is among them by its folder. Whatever
# else they name comes from the usual build, which is the folder above this one's.
set(parsing ${library_sources})
list(FILTER parsing INCLUDE REGEX
     "/src/rankfold/(base/|text/|sketch/|io/input/byte_|graph/crawl/|table/(cell|columns|formats/|expression/|reading/scanner))")
list(FILTER parsing EXCLUDE REGEX "/hdf5/|/parquet/writing/")
add_library(parsers OBJECT ${parsing})
target_compile_features(parsers PUBLIC cxx_std_20)
target_include_directories(parsers PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/../include)
target_compile_definitions(parsers PRIVATE $<TARGET_PROPERTY:rankfold_library,COMPILE_DEFINITIONS>)
# GCC's name for the sanitizer is the one that the code tests.
target_compile_definitions(parsers PUBLIC __SANITIZE_ADDRESS__ _GLIBCXX_ASSERTIONS)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(parsers PUBLIC -O1 -g1 -w -ffp-contract=off ${sanitizers} -fsanitize=fuzzer-no-link)
# The usual build has a folder's files in one object, so it defines some parsers again. The first ones, these, count.
target_link_options(parsers PUBLIC ${sanitizers} -fsanitize=fuzzer LINKER:--allow-multiple-definition)
target_link_libraries(parsers PUBLIC ${PROJECT_BINARY_DIR}/../librankfold.a
                                     ${rankfold_public_libraries} ${rankfold_private_libraries})

file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE parsers)
endforeach()
