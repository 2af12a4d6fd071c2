# find_package(rankfold) gives the target rankfold::rankfold.
include(CMakeFindDependencyMacro)

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's removed C++ bindings")
find_dependency(MPI COMPONENTS CXX)
include(${CMAKE_CURRENT_LIST_DIR}/rankfold-targets.cmake)
