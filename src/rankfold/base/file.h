// An open file. Reads and writes are whole or throw, whatever their size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace rankfold {

// Whether `path` names one of this process's open files, such as /dev/stdout, and so means something else
// on another rank.
bool is_descriptor_path(std::string_view path);

// Whether two names lead to one place, whether or not a file is there. An empty name leads nowhere.
bool is_same_path(const std::string& a, const std::string& b);

// Whether `path` ends in `ending`, which is in lower case, in any letter case.
bool has_ending(std::string_view path, std::string_view ending);

class File {
 public:
  File() = default;
  // `flags` are those of open(2).
  File(const std::string& path, int flags);
  // Owns `descriptor`. Messages call the file `name`.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  // A file in `folder` that has no name, and so goes away with the process.
  static File scratch(const std::string& folder);

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  // Both return fewer than `size` bytes only at the end of the file.
  std::size_t read(char* to, std::size_t size) const;
  std::size_t read_at(char* to, std::size_t size, std::uint64_t offset) const;
  // Throws at the end of the file.
  void read_exactly(char* to, std::size_t size, std::uint64_t offset) const;
  // Has the system fetch these bytes while the process does other work.
  void read_ahead(std::uint64_t offset, std::uint64_t size) const;

  void write(std::string_view bytes) const;
  void write_at(std::span<const std::string_view> pieces, std::uint64_t offset) const;
  void write_at(std::string_view bytes, std::uint64_t offset) const { write_at({&bytes, 1}, offset); }
  // Has the disk take these bytes while the process does other work, so that sync() finds little to do.
  void write_behind(std::uint64_t offset, std::uint64_t size) const;
  // Lets the system reuse the memory that caches these bytes, if the disk has them by now.
  void uncache(std::uint64_t offset, std::uint64_t size) const;
  void sync() const;

 private:
  [[noreturn]] void fail_to_write() const;

  int descriptor_ = -1;
  std::string name_;
  const char* write_remedy_ = "Free some space there, or write elsewhere.";
};

}  // namespace rankfold
