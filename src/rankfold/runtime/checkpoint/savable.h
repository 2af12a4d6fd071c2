// What a step also derives from, so that checkpoints save what it takes in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace rankfold {

class Journal;
struct Record;

// What a step puts into its journal.
enum class SavedForm : std::uint8_t {
  kRecords,  // Each save adds those that are new.
  // Likewise, but inside segments, which are begun and ended again when they are restored. Such a step is
  // saved only if an input comes straight from files. Otherwise it can be filled again from one that is
  // saved.
  kSegments,
  kState,  // Each save replaces the last.
};

// While an input is open, the step adds what it takes in to that input's journal, at the latest in
// flush_journal(). restore() takes such a record in again, on any rank. Only flush_journal() is collective.
class Savable {
 public:
  virtual ~Savable() = default;

  // For a step that derives from a savable one, but is not to be saved itself.
  virtual bool can_save() const { return true; }
  virtual SavedForm saved_form() const { return SavedForm::kRecords; }
  // A journal is restored only to a step that gives the same name for its `label`, and has the same labels
  // before it.
  virtual std::string saved_as(const std::string& label) const { return label; }

  // `journal` is null once the input is complete.
  virtual void set_journal(std::size_t input, Journal* journal) = 0;
  virtual void flush_journal(std::size_t /*input*/) {}
  virtual void restore(std::size_t input, const Record& record) = 0;
};

}  // namespace rankfold
