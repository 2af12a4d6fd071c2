# The Python package, in build/python. Without Python's headers or pybind11, everything else is still built.

find_package(Python3 3.9 QUIET COMPONENTS Interpreter Development.Module)
if(Python3_Development.Module_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "The Python package is left out, since Python's headers or pybind11 were not found")
  return()
endif()

set(python_package ${PROJECT_BINARY_DIR}/python/rankfold)
file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS python/binding/*.cpp)
# Nothing refers to a command's registration, so the linker would not take it from the archive.
Python3_add_library(rankfold_python MODULE WITH_SOABI ${binding_sources} $<TARGET_OBJECTS:rankfold_library>)
target_include_directories(rankfold_python PRIVATE python)
target_link_libraries(rankfold_python PRIVATE rankfold::rankfold pybind11::headers fmt::fmt)
target_link_options(rankfold_python PRIVATE LINKER:--as-needed LINKER:-Bsymbolic)
set_target_properties(rankfold_python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${python_package}
                                                 CXX_VISIBILITY_PRESET hidden)

file(GLOB python_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/rankfold python/rankfold/*.*)
foreach(source IN LISTS python_sources)
  configure_file(python/rankfold/${source} ${python_package}/${source} COPYONLY)
endforeach()
