// What SIGTERM and SIGHUP mean while an action runs. Between actions they are the script's own.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>

namespace rankfold::python {

class ActionSignals {
 public:
  // For SIGTERM. All but kSave leave it to a handler that the script has set.
  enum class Response : std::uint8_t {
    kDie,        // Without leaving an unfinished file.
    kInterrupt,  // Like Ctrl-C, which mpirun passes on as SIGTERM.
    kSave,       // In the checkpoint, and stop.
  };

  explicit ActionSignals(Response response);
  ActionSignals(const ActionSignals&) = delete;
  ActionSignals& operator=(const ActionSignals&) = delete;
  ~ActionSignals();

  // Whether kInterrupt has happened since the last call. Python ignores it where it ignores SIGINT.
  static bool take_interrupt();

 private:
  static constexpr std::array kSignals{SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace rankfold::python
