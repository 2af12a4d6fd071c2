# Finds the libraries that rankfold stands on. tools/setup installs them on Debian.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS mpi serialization)
# Serial or parallel: each rank calls it by itself.
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Keeps fmt::format in fmt/core.h.
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(FastFloat CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(BZip2 REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rankfold_packages REQUIRED IMPORTED_TARGET GLOBAL
                  libhwy libhwy-contrib libxxhash libisal libdeflate libzstd liblzma re2 md4c gumbo
                  thrift liblz4 libbrotlidec pugixml)
find_package(Snappy CONFIG REQUIRED)
find_program(THRIFT_COMPILER thrift REQUIRED)

set(rankfold_public_libraries MPI::MPI_CXX)
set(rankfold_private_libraries
    Boost::mpi Boost::serialization HDF5::HDF5 CLI11::CLI11 FastFloat::fast_float simdjson::simdjson
    fmt::fmt nlohmann_json::nlohmann_json ICU::uc Iconv::Iconv BZip2::BZip2 Snappy::snappy
    PkgConfig::rankfold_packages)
