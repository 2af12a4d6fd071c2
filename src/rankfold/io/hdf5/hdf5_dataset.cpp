#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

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

// Lets the library allocate text of variable length up to a limit, and frees what a failed read leaves.
struct TextAllowance {
  explicit TextAllowance(size_t bytes) : left(bytes) {}
  TextAllowance(const TextAllowance&) = delete;
  TextAllowance& operator=(const TextAllowance&) = delete;
  ~TextAllowance() {
    for (void* text : given) H5free_memory(text);
  }

  static void* allocate(size_t bytes, void* context) {
    auto& self = *static_cast<TextAllowance*>(context);
    if (bytes > self.left) {
      self.is_exceeded = true;
      return nullptr;
    }
    self.left -= bytes;
    return self.given.emplace_back(H5allocate_memory(bytes, false));
  }

  size_t left;
  bool is_exceeded = false;
  std::vector<void*> given;
};

bool may_have_pointers(hid_t id) {
  if (H5Tget_class(id) != H5T_COMPOUND) {
    const Hdf5Type type = hdf5_type_of(id);
    return type.bytes == 0 || type.kind == Hdf5Type::Kind::kOther;
  }
  for (int i = 0; i < H5Tget_nmembers(id); ++i) {
    if (may_have_pointers(Hdf5Id(H5Tget_member_type(id, static_cast<unsigned>(i))))) return true;
  }
  return false;
}

// The type in which to read `member` of compound elements as `type`, or whole elements if it is empty.
hid_t selecting(const std::string& member, hid_t type) {
  if (member.empty()) return H5Tcopy(type);
  const hid_t compound = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
  H5Tinsert(compound, member.c_str(), 0, type);
  return compound;
}

}  // namespace

// What the copies of an Hdf5Dataset, and its members, share.
struct Hdf5Source {
  Hdf5Source(std::shared_ptr<Hdf5State> state, std::string path)
      : file(std::move(state)), name(std::move(path)) {}

  // Reads go forwards, so a cache of one chunk decodes each chunk once.
  void open() {
    if (id >= 0) return;
    const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 1, chunk_bytes, 1);
    id.reset(file->check(H5Dopen2(file->file, name.c_str(), access), "read", name));
  }

  // The library takes some KiB for each chunk that one call reads.
  void read(hsize_t first, hsize_t count, hid_t type, void* values, hid_t transfer = H5P_DEFAULT) {
    constexpr hsize_t kMostChunks = 256;
    open();
    const Hdf5Id in_file(H5Dget_space(id));
    for (char* out = static_cast<char*>(values); count > 0;) {
      const hsize_t part = chunk_rows == 0 ? count : std::min(count, kMostChunks * chunk_rows);
      const Hdf5Id in_memory(H5Screate_simple(1, &part, nullptr));
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, nullptr, &part, nullptr);
      file->check(H5Dread(id, type, in_memory, in_file, transfer, out), "read", name);
      first += part;
      count -= part;
      out += part * H5Tget_size(type);
    }
  }

  // The library would go through whole compounds for each member, so they are read once and kept.
  void read_member(hsize_t first, hsize_t count, unsigned member, hid_t type, void* values) {
    const size_t stride = H5Tget_size(compound);
    if (first != held_first || count * stride != held.size()) {
      held.resize(count * stride);
      held_first = first;
      read(first, count, compound, held.data());
    }
    const Hdf5Id stored(H5Tget_member_type(compound, member));
    const size_t size = H5Tget_size(stored);
    const char* const start = held.data() + H5Tget_member_offset(compound, member);
    std::vector<char> column(count * std::max(size, H5Tget_size(type)));
    for (size_t row = 0; row < count; ++row) std::memcpy(&column[row * size], start + (row * stride), size);
    file->check(H5Tconvert(stored, type, count, column.data(), nullptr, H5P_DEFAULT), "read", name);
    std::memcpy(values, column.data(), count * H5Tget_size(type));
  }

  std::shared_ptr<Hdf5State> file;
  std::string name;
  Hdf5Id id{H5I_INVALID_HID};
  hsize_t chunk_rows = 0;
  size_t chunk_bytes = 0;
  Hdf5Id compound{H5I_INVALID_HID};  // The elements' type, if they are compounds.
  bool is_flat = false;              // They are, and hold no pointers.
  hsize_t held_first = 0;
  std::vector<char> held;
};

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

Hdf5Dataset::Hdf5Dataset(std::shared_ptr<Hdf5State> state, std::string path)
    : source_(std::make_shared<Hdf5Source>(std::move(state), std::move(path))) {
  const Hdf5State& file = *source_->file;
  const std::string& name = source_->name;
  const Hdf5Id id(file.check(H5Dopen2(file.file, name.c_str(), H5P_DEFAULT), "read", name));
  const Hdf5Id space(file.check(H5Dget_space(id), "read", name));
  if (const int dimensions = H5Sget_simple_extent_ndims(space); dimensions != 1) {
    throw Error(fmt::format(
        "{}: {} has {} dimensions, and only datasets of one can be read. Store each column as a dataset.",
        file.name, name, dimensions));
  }
  const Hdf5Id creation(H5Dget_create_plist(id));
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 64> filter{};
    const H5Z_filter_t number = H5Pget_filter2(creation, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                               filter.size() - 1, filter.data(), nullptr);
    if (H5Zfilter_avail(number) > 0) continue;
    throw Error(
        fmt::format("{}: {} needs the filter {} ({}), which this HDF5 lacks. Store it with gzip, or set "
                    "HDF5_PLUGIN_PATH.",
                    file.name, name, filter.data(), number));
  }
  size_ = static_cast<uint64_t>(H5Sget_simple_extent_npoints(space));
  const Hdf5Id stored(file.check(H5Dget_type(id), "read", name));
  type_ = hdf5_type_of(stored);
  if (H5Tget_class(stored) == H5T_COMPOUND) source_->compound.reset(H5Tcopy(stored));
  if (H5Pget_layout(creation) == H5D_CHUNKED) H5Pget_chunk(creation, 1, &source_->chunk_rows);
  const bool has_pointers = may_have_pointers(stored);
  source_->is_flat = source_->compound >= 0 && !has_pointers;
  // In the file, a reference to text of variable length takes twice the room of a pointer.
  if (H5Pget_nfilters(creation) > 0)
    source_->chunk_bytes = source_->chunk_rows * H5Tget_size(stored) * (has_pointers ? 2 : 1);
}

size_t Hdf5Dataset::chunk_bytes() const { return source_->chunk_bytes; }

void Hdf5Dataset::rest() const { source_->id.reset(H5I_INVALID_HID); }

void Hdf5Dataset::read_as(uint64_t first, uint64_t count, int64_t type, void* values) const {
  if (count == 0) return;
  if (!member_.empty() && source_->is_flat)
    return source_->read_member(first, count, member_number_, type, values);
  source_->read(first, count, Hdf5Id(selecting(member_, type)), values);
}

void Hdf5Dataset::read(uint64_t first, uint64_t count, Hdf5Type type, void* values) const {
  read_as(first, count, Hdf5Id(hdf5_type_id(type)), values);
}

std::optional<std::vector<std::string>> Hdf5Dataset::read_text(uint64_t first, uint64_t count,
                                                               size_t most_bytes) const {
  if (type_.kind != Hdf5Type::Kind::kText) {
    throw Error(fmt::format("{}: {} is not text. Check that it is the right file.", source_->file->name,
                            source_->name));
  }
  source_->open();
  const Hdf5Id stored(member_.empty() ? H5Dget_type(source_->id)
                                      : H5Tget_member_type(source_->compound, member_number_));
  if (type_.bytes > 0)
    return hdf5_read_text(stored, count,
                          [&](hid_t type, void* values) { read_as(first, count, type, values); });
  TextAllowance allowance(most_bytes);
  const Hdf5Id transfer(H5Pcreate(H5P_DATASET_XFER));
  H5Pset_vlen_mem_manager(transfer, TextAllowance::allocate, &allowance, nullptr, nullptr);
  try {
    return hdf5_read_text(stored, count, [&](hid_t type, void* values) {
      source_->read(first, count, Hdf5Id(selecting(member_, type)), values, transfer);
      allowance.given.clear();
    });
  } catch (const Hdf5Error&) {
    if (!allowance.is_exceeded) throw;
    return std::nullopt;
  }
}

std::vector<std::pair<std::string, Hdf5Dataset>> Hdf5Dataset::members() const {
  std::vector<std::pair<std::string, Hdf5Dataset>> members;
  const hid_t compound = source_->compound;
  const unsigned count = compound >= 0 ? static_cast<unsigned>(H5Tget_nmembers(compound)) : 0;
  for (unsigned i = 0; i < count; ++i) {
    char* name = H5Tget_member_name(compound, i);
    Hdf5Dataset& member = members.emplace_back(name, *this).second;
    member.member_ = name;
    H5free_memory(name);
    member.member_number_ = i;
    member.type_ = hdf5_type_of(Hdf5Id(H5Tget_member_type(compound, i)));
  }
  return members;
}

}  // namespace rankfold
