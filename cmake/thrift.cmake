# Thrift makes the code that reads and writes Parquet's metadata.

set(thrift_folder ${PROJECT_BINARY_DIR}/include/rankfold/generated)
set(thrift_definitions ${PROJECT_SOURCE_DIR}/src/rankfold/table/formats/parquet/metadata.thrift)
file(MAKE_DIRECTORY ${thrift_folder})
add_custom_command(OUTPUT ${thrift_folder}/metadata_types.cpp ${thrift_folder}/metadata_types.h
                   COMMAND ${THRIFT_COMPILER} --gen cpp:moveable_types,no_skeleton,no_default_operators
                           -out ${thrift_folder} ${thrift_definitions}
                   DEPENDS ${thrift_definitions})
set_source_files_properties(${thrift_folder}/metadata_types.cpp PROPERTIES COMPILE_OPTIONS "-w;-O1")
target_sources(rankfold_library PRIVATE ${thrift_folder}/metadata_types.cpp)
