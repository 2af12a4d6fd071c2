// What the HDF5 wrapper's files and datasets share. Only hdf5*.cpp include this.
#pragma once

#include <hdf5.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/base/file.h"
#include "rankfold/io/hdf5/hdf5.h"

namespace rankfold {

// Owns one identifier of any kind.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  void reset(hid_t id) { const Hdf5Id old(std::exchange(id_, id)); }
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

struct Hdf5State {
  explicit Hdf5State(std::string shown_as);
  Hdf5State(const Hdf5State&) = delete;
  Hdf5State& operator=(const Hdf5State&) = delete;
  ~Hdf5State();

  // Names this file, and the innermost cause on the library's error stack.
  Hdf5Error error(std::string_view action, std::string_view object) const;

  template <typename Result>
  Result check(Result result, std::string_view action, std::string_view object = {}) const {
    if (result < 0) throw error(action, object);
    return result;
  }

  // Claims disk space for `bytes` more of a created file, and for their metadata.
  void reserve(uint64_t bytes);
  bool close();

  std::string name;
  File created;  // Not open if the file is being read.
  uint64_t reserved = 0;
  bool has_claimed = false;
  hid_t file = H5I_INVALID_HID;
};

// A new identifier, which the caller owns.
hid_t hdf5_type_id(Hdf5Type type);
Hdf5Type hdf5_type_of(hid_t id);

// Reads `count` strings of the stored type through `read(memory_type, buffer)`.
template <typename Read>
std::vector<std::string> hdf5_read_text(hid_t stored, size_t count, Read read) {
  std::vector<std::string> texts;
  texts.reserve(count);
  const Hdf5Id type(H5Tcopy(stored));
  if (const size_t width = hdf5_type_of(stored).bytes; width > 0) {
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    std::string padded(count * width, '\0');
    read(type, padded.data());
    for (size_t i = 0; i < count; ++i) {
      const std::string_view text = std::string_view(padded).substr(i * width, width);
      texts.emplace_back(text.substr(0, text.find_last_not_of('\0') + 1));
    }
    return texts;
  }
  std::vector<char*> pointers(count);
  read(type, static_cast<void*>(pointers.data()));
  for (char* pointer : pointers) {
    texts.emplace_back(pointer != nullptr ? pointer : "");
    H5free_memory(pointer);
  }
  return texts;
}

}  // namespace rankfold
