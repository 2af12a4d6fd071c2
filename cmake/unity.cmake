# rankfold_group_by_folder(TARGET SOURCE...) compiles the sources of each folder as one unit, so that their headers
# are read once. That nearly halves a first build. -DCMAKE_UNITY_BUILD=OFF makes rebuilding after an edit quicker.
# Commands, and files that include themselves or generated text, stand alone, as in tools/lint.
function(rankfold_group_by_folder target)
  if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, in which private types would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set(grouped)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} stands_alone REGEX "^const Registered<|^PYBIND11_MODULE|foreach_target|\\.inc\"|XXH_INLINE_ALL"
         LIMIT_COUNT 1)
    if(NOT stands_alone)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
      list(APPEND grouped ${source})
    endif()
  endforeach()

  # This is never built. It gives each source its own entry in compile_commands.json, for clang-tidy and editors.
  add_library(${target}_files OBJECT EXCLUDE_FROM_ALL ${grouped})
  set_target_properties(${target}_files PROPERTIES UNITY_BUILD OFF)
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET ${target}_files PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
  endforeach()
  target_link_libraries(${target}_files PRIVATE $<TARGET_PROPERTY:${target},LINK_LIBRARIES>)
  target_compile_features(${target}_files PRIVATE cxx_std_20)
endfunction()
