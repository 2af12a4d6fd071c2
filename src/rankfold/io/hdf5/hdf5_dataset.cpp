#include <fmt/core.h>

#include <array>

#include "rankfold/io/hdf5/hdf5_state.h"

namespace rankfold {
namespace {

hid_t number_id(Hdf5Type type) {
  if (type.kind == Hdf5Type::Kind::kFloat) return type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const bool is_signed = type.kind == Hdf5Type::Kind::kSigned;
  if (type.bytes == 1) return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  if (type.bytes == 2) return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
  if (type.bytes == 4) return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
  return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

hid_t boolean_id() {
  const hid_t id = H5Tenum_create(H5T_NATIVE_INT8);
  for (const int8_t value : {int8_t{0}, int8_t{1}}) H5Tenum_insert(id, value == 0 ? "FALSE" : "TRUE", &value);
  return id;
}

herr_t read_range(hid_t dataset, hsize_t first, hsize_t count, hid_t type, void* values) {
  if (count == 0) return 0;
  const Hdf5Id in_memory(H5Screate_simple(1, &count, nullptr));
  const Hdf5Id in_file(H5Dget_space(dataset));
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, nullptr, &count, nullptr);
  return H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, values);
}

// The type in which to read `member` of compound elements as `type`, or whole elements if it is empty.
hid_t selecting(const std::string& member, hid_t type) {
  if (member.empty()) return H5Tcopy(type);
  const hid_t compound = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
  H5Tinsert(compound, member.c_str(), 0, type);
  return compound;
}

hid_t stored_type(hid_t dataset, const std::string& member) {
  if (member.empty()) return H5Dget_type(dataset);
  const Hdf5Id compound(H5Dget_type(dataset));
  return H5Tget_member_type(compound, static_cast<unsigned>(H5Tget_member_index(compound, member.c_str())));
}

}  // namespace

hid_t hdf5_type_id(Hdf5Type type) {
  if (type.kind == Hdf5Type::Kind::kBoolean) return boolean_id();
  if (type.kind != Hdf5Type::Kind::kText) return H5Tcopy(number_id(type));
  const hid_t id = H5Tcopy(H5T_C_S1);
  H5Tset_size(id, type.bytes);
  H5Tset_strpad(id, H5T_STR_NULLPAD);
  H5Tset_cset(id, H5T_CSET_UTF8);
  return id;
}

Hdf5Type hdf5_type_of(hid_t id) {
  using enum Hdf5Type::Kind;
  const size_t bytes = H5Tget_size(id);
  switch (H5Tget_class(id)) {
    case H5T_INTEGER:
      return {H5Tget_sign(id) == H5T_SGN_NONE ? kUnsigned : kSigned, bytes};
    case H5T_ENUM:
      return H5Tequal(id, Hdf5Id(boolean_id())) > 0 ? Hdf5Type::boolean()
                                                    : hdf5_type_of(Hdf5Id(H5Tget_super(id)));
    case H5T_FLOAT:
      return {kFloat, bytes};
    case H5T_STRING:
      return {kText, H5Tis_variable_str(id) > 0 ? 0 : bytes};
    default:
      return {kOther, bytes};
  }
}

Hdf5Dataset::Hdf5Dataset(std::shared_ptr<Hdf5State> file, int64_t id, std::string name)
    : file_(std::move(file)), id_(id), name_(std::move(name)) {
  file_->datasets.push_back(id_);
  const Hdf5Id space(file_->check(H5Dget_space(id_), "read", name_));
  if (const int dimensions = H5Sget_simple_extent_ndims(space); dimensions != 1) {
    throw Error(fmt::format(
        "{}: {} has {} dimensions, and only datasets of one can be read. Store each column as a dataset.",
        file_->name, name_, dimensions));
  }
  const Hdf5Id creation(H5Dget_create_plist(id_));
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 64> filter{};
    const H5Z_filter_t number = H5Pget_filter2(creation, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                               filter.size() - 1, filter.data(), nullptr);
    if (H5Zfilter_avail(number) > 0) continue;
    throw Error(
        fmt::format("{}: {} needs the filter {} ({}), which this HDF5 lacks. Store it with gzip, or set "
                    "HDF5_PLUGIN_PATH.",
                    file_->name, name_, filter.data(), number));
  }
  size_ = static_cast<uint64_t>(H5Sget_simple_extent_npoints(space));
  type_ = hdf5_type_of(Hdf5Id(file_->check(H5Dget_type(id_), "read", name_)));
}

void Hdf5Dataset::read(uint64_t first, uint64_t count, Hdf5Type type, void* values) const {
  const Hdf5Id type_id(selecting(member_, Hdf5Id(hdf5_type_id(type))));
  file_->check(read_range(id_, first, count, type_id, values), "read", name_);
}

std::vector<std::string> Hdf5Dataset::read_text(uint64_t first, uint64_t count) const {
  if (type_.kind != Hdf5Type::Kind::kText)
    throw Error(fmt::format("{}: {} is not text. Check that it is the right file.", file_->name, name_));
  return hdf5_read_text(Hdf5Id(stored_type(id_, member_)), count, [&](hid_t type, void* values) {
    file_->check(read_range(id_, first, count, Hdf5Id(selecting(member_, type)), values), "read", name_);
  });
}

std::vector<std::pair<std::string, Hdf5Dataset>> Hdf5Dataset::members() const {
  std::vector<std::pair<std::string, Hdf5Dataset>> members;
  const Hdf5Id compound(H5Dget_type(id_));
  const int count = H5Tget_class(compound) == H5T_COMPOUND ? H5Tget_nmembers(compound) : 0;
  for (int i = 0; i < count; ++i) {
    char* name = H5Tget_member_name(compound, static_cast<unsigned>(i));
    Hdf5Dataset& member = members.emplace_back(name, *this).second;
    member.member_ = name;
    H5free_memory(name);
    member.type_ = hdf5_type_of(Hdf5Id(stored_type(id_, member.member_)));
  }
  return members;
}

}  // namespace rankfold
