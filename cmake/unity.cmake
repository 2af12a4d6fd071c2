# With -DCMAKE_UNITY_BUILD=ON, each folder of a target is compiled as one unit, so that its headers are read once.
# Commands, and files that include themselves or generated text, stand alone, as in tools/lint.
function(rankfold_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} stands_alone REGEX "^const Registered<|foreach_target|\\.inc\"|XXH_INLINE_ALL" LIMIT_COUNT 1)
    if(NOT stands_alone)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
