// The errors that end a job. A message names the place, the cause and the way out.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace rankfold {

enum class ExitCode : int { kDone = 0, kFailed = 1, kUsage = 2, kStopped = 75 };

// A byte of a file that can be read again.
struct FilePlace {
  std::string path;
  std::uint64_t offset = 0;
};

class Error : public std::runtime_error {
 public:
  // When several ranks fail, the error with the lowest `position` in the input is the one reported.
  explicit Error(const std::string& message, ExitCode code = ExitCode::kFailed, std::uint64_t position = 0,
                 std::optional<FilePlace> place = std::nullopt)
      : std::runtime_error(message), code_(code), position_(position), place_(std::move(place)) {}

  ExitCode code() const { return code_; }
  std::uint64_t position() const { return position_; }
  // If set, the message starts with this path, and the ranks are yet to count the line that follows it.
  const std::optional<FilePlace>& place() const { return place_; }

 private:
  ExitCode code_;
  std::uint64_t position_;
  std::optional<FilePlace> place_;
};

// The command line is wrong.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& message) : Error(message, ExitCode::kUsage) {}
};

// A record cannot be used. The reader that produced it adds the file and line, or skips it under
// --skip-bad. `cause` has no full stop; `remedy` is a sentence's start, to which ", or pass --skip-bad"
// is added.
class BadRecord : public std::runtime_error {
 public:
  explicit BadRecord(const std::string& cause, std::string remedy = "Fix the line")
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}

  const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

// Throws "PATH: cannot ACTION: the text of errno. REMEDY".
[[noreturn]] void throw_system_error(std::string_view path, std::string_view action, std::string_view remedy);

}  // namespace rankfold
