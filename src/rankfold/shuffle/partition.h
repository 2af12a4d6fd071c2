// A shuffle into a fixed number of sorted partitions, which do not depend on the ranks or the budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/base/hash.h"
#include "rankfold/record/codec.h"
#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/exchange.h"

namespace rankfold {

// Gives out a segment of Records for each partition, by key and then in the order of its input.
class PartitionStep final : public Step, public Savable {
 public:
  PartitionStep(Context& context, std::string label, std::uint32_t partitions)
      : Step(context, std::move(label)), partitions_(partitions) {}

  void add(std::string_view key, std::string_view value) {
    const std::uint64_t partition = scale_hash(hash_bytes(key), partitions_);
    const std::uint64_t ordinal = ordinal_++;
    const std::size_t bound =
        encoded_bound(partition, key, segment_.index, segment_.part, ordinal) + value.size();
    const auto put_key = [&](char* out) {
      return encode<Form::kKey>(out, partition, key, segment_.index, segment_.part, ordinal);
    };
    const auto put_value = [&](char* out) { return copy_bytes(out, value); };
    exchange_->add(bucket_of(partition), bound, put_key, put_value);
    if (journal_ != nullptr) [[unlikely]]
      journal_->add(bound, put_key, put_value);
  }

  // Calls f(key, value) for a Record that the step gave out.
  template <class F>
  static void unpack(const Record& record, F&& f) {
    Decoder in(record.key);
    get_unsigned(in.at);
    f(decode<Form::kKey, std::string_view>(in), record.value);
  }

  void open(std::size_t input) override;
  void begin_segment(std::size_t input, Segment segment) override;
  void close(std::size_t /*input*/) override { exchange_->close(); }
  void produce(Outlet& outlet) override;

  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void restore(std::size_t input, const Record& record) override;

 private:
  // Neighbouring partitions share a bucket when the budget has no page for each.
  std::size_t bucket_of(std::uint64_t partition) const { return partition >> shift_; }

  std::uint64_t partitions_;
  unsigned shift_ = 0;
  Segment segment_;
  std::uint64_t ordinal_ = 0;
  std::optional<Exchange> exchange_;
  Journal* journal_ = nullptr;
};

}  // namespace rankfold
