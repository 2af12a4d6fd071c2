// A set of the numbers below some bound, as a bitmap whose pages are dealt to the ranks in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/numbering/spread_pages.h"

namespace rankfold {

class NumberSetStep final : public Step, public Savable {
 public:
  // The set starts as a copy of `base`, which has the same bound, or empty if that is null.
  NumberSetStep(Context& context, std::uint64_t bound, std::shared_ptr<NumberSetStep> base);

  void add(std::uint64_t number) {
    if (number >= bound_) [[unlikely]]
      refuse(number);
    const std::string_view bytes(opaque(reinterpret_cast<const char*>(&number)), sizeof number);
    exchange_->add_framed((number >> page_bits_) % buckets_, bytes);
    if (journal_ != nullptr) [[unlikely]]
      journal_->add(Record{"", bytes});
  }

  std::uint64_t bound() const { return bound_; }
  std::uint64_t size() const { return size_; }
  // Page n has a bit for each of the numbers from n << page_bits() on. One without a member is left out.
  SpreadPages& pages() { return pages_; }
  unsigned page_bits() const { return page_bits_; }

  bool keeps_data() const override { return true; }
  void open(std::size_t input) override;
  void close(std::size_t input) override;

  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void restore(std::size_t /*input*/, const Record& record) override {
    add(load<std::uint64_t>(record.value.data()));
  }

 private:
  [[noreturn]] void refuse(std::uint64_t number) const;
  std::size_t page_bytes() const { return std::size_t{1} << (page_bits_ - 3); }
  std::uint64_t page_count() const { return divide_up(bound_, std::uint64_t{1} << page_bits_); }
  void make_pages(std::size_t bucket, Spool& numbers);

  std::uint64_t bound_;
  unsigned page_bits_;
  std::size_t buckets_ = 1;
  std::shared_ptr<NumberSetStep> base_;
  std::optional<Exchange> exchange_;
  Journal* journal_ = nullptr;
  SpreadPages pages_;
  std::uint64_t size_ = 0;
};

}  // namespace rankfold
