// The steps at which datasets begin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "rankfold/dataset/chain.h"
#include "rankfold/io/input/block_reader.h"
#include "rankfold/runtime/step.h"
#include "rankfold/text/lines.h"

namespace rankfold {

// A view of the input, valid during the call that receives it, which knows the file that it is from.
struct Text : std::string_view {
  explicit Text(std::string_view text = {}, std::string_view path = {})
      : std::string_view(text), file(path) {}

  std::string_view file;
};

// Reads files in blocks. A subclass turns each block into items.
class BlockStep : public Step {
 public:
  // The plan shows `verb` and the first input.
  BlockStep(Context& context, const std::string& verb, std::shared_ptr<const Inputs> files, Framing framing);

  bool reads_in_rounds() const override { return true; }
  void produce(Outlet& outlet) override;

 protected:
  const Inputs& files() const { return *files_; }
  Framing& framing() { return framing_; }
  virtual void parse(const Block& block, Outlet& outlet) = 0;

 private:
  std::shared_ptr<const Inputs> files_;
  Framing framing_;
};

// Part of a block: whole records, without the last one's separator.
struct Passage {
  Text text;
  const Block* block;
  bool is_line = false;  // Or a part of one. Only then can a BadRecord be placed, and skipped.
};

// Gives out Passages that are short enough to stay in the cache.
class TextStep final : public BlockStep {
 public:
  enum class Unit : std::uint8_t { kPassage, kLine };

  TextStep(Context& context, const std::string& verb, std::shared_ptr<const Inputs> files, Framing framing,
           Unit unit = Unit::kPassage)
      : BlockStep(context, verb, std::move(files), std::move(framing)), unit_(unit) {}

 private:
  void parse(const Block& block, Outlet& outlet) override;
  void emit_passage(const Passage& passage, Outlet& outlet) const;

  Unit unit_;
};

// Gives out each segment's number, on the ranks in turn.
class CountingStep final : public Step {
 public:
  // The number of a rank stands for what that rank holds, so it has no order, and may differ from run to run.
  enum class Of : std::uint8_t { kSegments, kRanks };

  CountingStep(Context& context, std::string label, std::uint64_t segments, Of of)
      : Step(context, std::move(label)), segments_(segments), of_(of) {
    if (of == Of::kRanks) mark_irreproducible();
  }

  bool is_ordered() const override { return of_ == Of::kSegments; }
  void produce(Outlet& outlet) override;

 private:
  std::uint64_t segments_;
  Of of_;
};

namespace detail {

struct Passages : Root<Passage> {
  template <class Emit>
  void operator()(const Passage& passage, Emit& emit) const {
    try {
      emit(passage.text);
    } catch (const BadRecord& error) {
      if (!passage.is_line) throw;
      passage.block->reject(passage.text.data(), error);
    }
  }
};

struct Lines : Root<Passage> {
  template <class Emit>
  void operator()(const Passage& passage, Emit& emit) const {
    for_each_line(passage.text, [&](std::string_view line) {
      try {
        emit(Text(line, passage.text.file));
      } catch (const BadRecord& error) {
        passage.block->reject(line.data(), error);
      }
    });
  }
};

struct Numbers : Root<std::uint64_t> {
  template <class Emit>
  void operator()(std::uint64_t number, Emit& emit) const {
    emit(number);
  }
};

}  // namespace detail
}  // namespace rankfold
