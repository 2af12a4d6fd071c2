#include "rankfold/io/hdf5/hdf5.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "rankfold/io/hdf5/hdf5_state.h"

namespace rankfold {
namespace {

constexpr unsigned kCreationOrder = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

// The library words a failed system call as "..., error message = 'TEXT', ...", among many details.
std::string innermost_cause() {
  std::string cause = "unknown cause";
  const auto take = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take, &cause);
  constexpr std::string_view kMarker = "error message = '";
  const size_t marker = cause.find(kMarker);
  if (marker == std::string::npos) return cause;
  const size_t start = marker + kMarker.size();
  return cause.substr(start, cause.find('\'', start) - start);
}

hid_t access_properties() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  // Many shared file systems cannot lock, and files are complete before they get their name.
  H5Pset_file_locking(access, false, true);
  // Each open dataset would have a buffer of its own.
  H5Pset_sieve_buf_size(access, 0);
  // The cache counts metadata by its size in the file, and in memory it is about twenty times that.
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  H5Pget_mdc_config(access, &cache);
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = size_t{1} << 18;
  H5Pset_mdc_config(access, &cache);
  return access;
}

hid_t utf8_name_properties() {
  const hid_t properties = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_char_encoding(properties, H5T_CSET_UTF8);
  return properties;
}

hid_t group_properties(hid_t kind) {
  const hid_t properties = H5Pcreate(kind);
  H5Pset_obj_track_times(properties, false);
  H5Pset_link_creation_order(properties, kCreationOrder);
  return properties;
}

std::string parent_of(const std::string& name) {
  const size_t slash = name.rfind('/');
  return slash == std::string::npos || slash == 0 ? "/" : name.substr(0, slash);
}

hid_t open_attribute(const Hdf5State& state, const std::string& name, const std::string& object) {
  return state.check(H5Aopen_by_name(state.file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
                     "read", name);
}

}  // namespace

Hdf5State::Hdf5State(std::string shown_as) : name(std::move(shown_as)) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5State::~Hdf5State() { close(); }

// The library crashes if it cannot write its metadata, so a full disk must be found before it is reached.
void Hdf5State::reserve(uint64_t bytes) {
  constexpr uint64_t kForMetadata = 16384;
  const auto start = static_cast<off_t>(reserved);
  reserved += bytes + kForMetadata;
  // Not every file system can do this, and then the writes find out.
  if (fallocate(created.descriptor(), FALLOC_FL_KEEP_SIZE, start, static_cast<off_t>(reserved) - start) ==
      0) {
    has_claimed = true;
  } else if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
    throw_system_error(name, "write", "Free some space there, or write elsewhere.");
  }
}

bool Hdf5State::close() {
  if (file < 0) return true;
  return H5Fclose(std::exchange(file, H5I_INVALID_HID)) >= 0;
}

Hdf5Error Hdf5State::error(std::string_view action, std::string_view object) const {
  const std::string cause = innermost_cause();
  return Hdf5Error(
      fmt::format("{}: cannot {} {}: {}. {}", name, action, object.empty() ? "it as HDF5" : object, cause,
                  created.is_open() ? "Check that its folder exists, can be written and has room."
                                    : "Check that it is the right file, and whole."),
      cause);
}

Hdf5File Hdf5File::open(const std::string& path) {
  auto state = std::make_shared<Hdf5State>(path);
  const Hdf5Id access(access_properties());
  state->file = state->check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "open");
  return Hdf5File(std::move(state));
}

Hdf5File Hdf5File::create(const std::string& path, const std::string& shown_as) {
  auto state = std::make_shared<Hdf5State>(shown_as);
  state->created = File(path, O_WRONLY | O_CREAT);
  state->reserve(0);
  const Hdf5Id access(access_properties());
  // From this version on, metadata has checksums and attributes have no size limit.
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  const Hdf5Id creation(group_properties(H5P_FILE_CREATE));
  state->file = state->check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access), "create");
  // Creating the file has emptied it again.
  state->reserved = 0;
  state->reserve(0);
  return Hdf5File(std::move(state));
}

void Hdf5File::close() {
  if (!state_->close()) throw state_->error("write", {});
  // Gives back the space that was claimed beyond the end.
  const int descriptor = state_->created.descriptor();
  if (state_->has_claimed && ftruncate(descriptor, lseek(descriptor, 0, SEEK_END)) != 0)
    throw_system_error(state_->name, "write", "Write elsewhere.");
}

void Hdf5File::create_group(const std::string& name) {
  if (has(name)) return;
  create_group(parent_of(name));
  const Hdf5Id creation(group_properties(H5P_GROUP_CREATE));
  const Hdf5Id group(state_->check(
      H5Gcreate2(state_->file, name.c_str(), Hdf5Id(utf8_name_properties()), creation, H5P_DEFAULT), "create",
      name));
}

uint64_t Hdf5File::create_dataset(const std::string& name, Hdf5Type type, uint64_t size) {
  state_->reserve(size * type.bytes);
  create_group(parent_of(name));
  const hsize_t extent = size;
  const Hdf5Id space(H5Screate_simple(1, &extent, nullptr));
  const Hdf5Id type_id(hdf5_type_id(type));
  const Hdf5Id creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, false);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const Hdf5Id dataset(state_->check(H5Dcreate2(state_->file, name.c_str(), type_id, space,
                                                Hdf5Id(utf8_name_properties()), creation, H5P_DEFAULT),
                                     "create", name));
  return size == 0 ? 0 : H5Dget_offset(dataset);
}

bool Hdf5File::has(const std::string& name) const {
  if (name == "/") return true;
  return has(parent_of(name)) &&
         state_->check(H5Lexists(state_->file, name.c_str(), H5P_DEFAULT), "read", name) > 0;
}

bool Hdf5File::is_group(const std::string& name) const {
  const Hdf5Id object(state_->check(H5Oopen(state_->file, name.c_str(), H5P_DEFAULT), "read", name));
  return H5Iget_type(object) == H5I_GROUP;
}

bool Hdf5File::holds_values(const std::string& name) const {
  const Hdf5Id object(state_->check(H5Oopen(state_->file, name.c_str(), H5P_DEFAULT), "read", name));
  return H5Iget_type(object) == H5I_GROUP ||
         (H5Iget_type(object) == H5I_DATASET && H5Sget_simple_extent_ndims(Hdf5Id(H5Dget_space(object))) > 0);
}

std::vector<std::string> Hdf5File::children(const std::string& group) const {
  const Hdf5Id id(state_->check(H5Gopen2(state_->file, group.c_str(), H5P_DEFAULT), "read", group));
  unsigned order = 0;
  H5Pget_link_creation_order(Hdf5Id(H5Gget_create_plist(id)), &order);
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  const H5_index_t index = order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
  state_->check(H5Literate(id, index, H5_ITER_INC, nullptr, add, &names), "read", group);
  return names;
}

Hdf5Dataset Hdf5File::dataset(const std::string& name) const { return {state_, name}; }

void Hdf5File::set_attribute(const std::string& name, const Hdf5Value& value, const std::string& object) {
  const auto [type, data] = std::visit(
      []<typename T>(const T& held) -> std::pair<Hdf5Type, const void*> {
        if constexpr (std::is_arithmetic_v<T>) {
          return {Hdf5Type::of<T>(), &held};
        } else {
          return {Hdf5Type::text(std::max<size_t>(held.size(), 1)), held.c_str()};
        }
      },
      value);
  const Hdf5Id type_id(hdf5_type_id(type));
  const Hdf5Id space(H5Screate(H5S_SCALAR));
  const Hdf5Id owner(state_->check(H5Oopen(state_->file, object.c_str(), H5P_DEFAULT), "write", object));
  const Hdf5Id attribute(state_->check(
      H5Acreate2(owner, name.c_str(), type_id, space, H5P_DEFAULT, H5P_DEFAULT), "write", name));
  state_->check(H5Awrite(attribute, type_id, data), "write", name);
}

bool Hdf5File::has_attribute(const std::string& name, const std::string& object) const {
  return state_->check(H5Aexists_by_name(state_->file, object.c_str(), name.c_str(), H5P_DEFAULT), "read",
                       name) > 0;
}

Hdf5Type Hdf5File::attribute_type(const std::string& name, const std::string& object) const {
  if (!has_attribute(name, object)) return {};
  const Hdf5Id attribute(open_attribute(*state_, name, object));
  const Hdf5Type type = hdf5_type_of(Hdf5Id(H5Aget_type(attribute)));
  const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute)));
  return count == 1 || (count > 1 && type.is_number()) ? type : Hdf5Type{};
}

std::vector<long double> Hdf5File::attribute_numbers(const std::string& name,
                                                     const std::string& object) const {
  if (!attribute_type(name, object).is_number()) return {};
  const Hdf5Id attribute(open_attribute(*state_, name, object));
  std::vector<long double> numbers(
      static_cast<size_t>(H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute)))));
  state_->check(H5Aread(attribute, H5T_NATIVE_LDOUBLE, numbers.data()), "read", name);
  return numbers;
}

void Hdf5File::read_attribute(const std::string& name, const std::string& object, Hdf5Value& value) const {
  const Hdf5Id attribute(open_attribute(*state_, name, object));
  const Hdf5Id stored(H5Aget_type(attribute));
  const bool wants_text = std::holds_alternative<std::string>(value);
  if (H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) != 1 ||
      wants_text != (H5Tget_class(stored) == H5T_STRING)) {
    throw Error(fmt::format("{}: {} is not one {}. Check that it is the right file.", state_->name, name,
                            wants_text ? "text" : "number"));
  }
  const auto read = [&](hid_t type, void* out) {
    state_->check(H5Aread(attribute, type, out), "read", name);
  };
  std::visit(
      [&]<typename T>(T& held) {
        if constexpr (std::is_arithmetic_v<T>) {
          read(Hdf5Id(hdf5_type_id(Hdf5Type::of<T>())), &held);
        } else {
          held = hdf5_read_text(stored, 1, read).front();
        }
      },
      value);
}

}  // namespace rankfold
