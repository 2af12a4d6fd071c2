# The Python package, in build/python. Without Python's headers or pybind11, everything else is still built.

if(RANKFOLD_SANITIZE)
  message(STATUS "The Python package is left out, since Python cannot load a module that has the sanitizers")
  return()
endif()

# When a build is given another Python, CMake would keep the headers of the last one.
if(Python3_EXECUTABLE AND _Python3_EXECUTABLE AND NOT Python3_EXECUTABLE STREQUAL _Python3_EXECUTABLE)
  get_directory_property(remembered CACHE_VARIABLES)
  list(FILTER remembered INCLUDE REGEX "^_Python3_")
  foreach(variable IN LISTS remembered)
    unset(${variable} CACHE)
  endforeach()
endif()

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
set_source_files_properties(python/binding/module.cpp PROPERTIES COMPILE_DEFINITIONS RANKFOLD_VERSION="${PROJECT_VERSION}")
rankfold_group_by_folder(rankfold_python ${binding_sources})

file(GLOB python_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/rankfold
     python/rankfold/*.py python/rankfold/py.typed)
foreach(source IN LISTS python_sources)
  configure_file(python/rankfold/${source} ${python_package}/${source} COPYONLY)
endforeach()

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6
                OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH "${libstdcxx}" libstdcxx)
set(libstdcxx_version 0)
if(libstdcxx MATCHES "\\.so\\.6\\.0\\.([0-9]+)$")
  set(libstdcxx_version ${CMAKE_MATCH_1})
endif()
configure_file(python/rankfold/_libstdcxx.py.in ${python_package}/_libstdcxx.py @ONLY)

set(stubs_template ${PROJECT_SOURCE_DIR}/python/rankfold/_engine.pyi.in)
add_custom_command(OUTPUT ${python_package}/_engine.pyi
                   COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/write_stubs.py ${python_package}
                           ${stubs_template} ${python_package}/_engine.pyi
                   DEPENDS rankfold_python ${stubs_template} cmake/write_stubs.py)
add_custom_target(rankfold_stubs ALL DEPENDS ${python_package}/_engine.pyi)
