// Runs a script's actions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "binding/lazy.h"
#include "binding/script/digests.h"

namespace rankfold::python {

// Collective. Runs `body`, with the GIL held. If it throws on any rank, as when a user's function raises, the
// same Python exception is raised on all.
// For a read or a write with options of its own, see Listings::read_as() and Settings::write_as().
void run_action(const Description& action, const std::function<void(Job&)>& body);

// Fails the action with `error`, and adds the file and line of the record in hand to it as a note, if a
// reader of files is among the callers. The record is never skipped.
[[noreturn]] void blame_record(const py::error_already_set& error);

// The data of one cache(), which goes when the script's job ends.
struct CacheSlot {
  std::shared_ptr<const void> data;
};

// Where the data of one cache() is, and what it was made from. It outlasts the data.
struct CacheRecord {
  std::weak_ptr<CacheSlot> slot;
  std::optional<std::uint64_t> values{};                      // A digest of what its functions saw.
  std::map<std::vector<std::string>, std::uint64_t> files{};  // One of each listing.
};

// Collective, and within an action. The data of `input`, which `make` gives again if some rank has lost it.
// It throws if that might now give other data.
std::shared_ptr<const void> cached_data(Job& job, const Description& input, CacheRecord& record,
                                        const std::function<std::shared_ptr<const void>()>& make);

// Collective, and an action. Computes `input` now. keep(job, built) returns a T whose data the job holds, as
// Pipeline::cache() does, and which may outlive the action.
template <class T, class Keep>
Lazy<T> cached(const Lazy<T>& input, const Keep& keep) {
  auto slot = std::make_shared<CacheSlot>();
  const auto build = [input, keep, record = std::make_shared<CacheRecord>(CacheRecord{slot})](Job& job) {
    const auto make = [&] { return std::make_shared<const T>(keep(job, input.build(job))); };
    return *std::static_pointer_cast<const T>(cached_data(job, *input.description(), *record, make));
  };
  run_action({"cache()", {input.description()}}, build);
  return {describe_cache(*input.description()), build, std::move(slot)};
}

}  // namespace rankfold::python
