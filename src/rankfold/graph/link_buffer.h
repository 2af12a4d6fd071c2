// Takes links one at a time, and gives them to a receiver many at once, which is much faster for it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "rankfold/graph/build/link_receiver.h"

namespace rankfold {

class LinkBuffer {
 public:
  explicit LinkBuffer(LinkReceiver& receiver) : receiver_(receiver) {}

  LinkReceiver& receiver() const { return receiver_; }

  // For the links that follow.
  void set_kind(bool is_weighted, Ways ways) {
    if (is_weighted != is_weighted_ || ways != ways_) flush();
    is_weighted_ = is_weighted;
    ways_ = ways;
  }

  // Adds nothing and returns false if an id is too large to be its own code. It must then be added as text.
  bool add_integers(std::uint64_t source, std::uint64_t target, double weight) {
    if (source >= receiver_.integer_limit() || target >= receiver_.integer_limit()) return false;
    integers_[integer_count_] = {static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(target)};
    integer_weights_[integer_count_] = weight;
    if (++integer_count_ == integers_.size()) flush();
    return true;
  }
  // The ids must last until flush().
  void add_views(std::string_view source, std::string_view target, double weight) {
    ends_[2 * text_count_] = source;
    ends_[(2 * text_count_) + 1] = target;
    text_weights_[text_count_] = weight;
    if (++text_count_ == text_weights_.size()) flush();
  }
  void add_copies(std::string_view source, std::string_view target, double weight);

  void flush();

 private:
  static constexpr std::size_t kMostIntegerLinks = 256;

  LinkReceiver& receiver_;
  bool is_weighted_ = false;
  Ways ways_ = Ways::kOne;
  std::array<IntegerLink, kMostIntegerLinks> integers_{};
  std::array<double, kMostIntegerLinks> integer_weights_{};
  std::size_t integer_count_ = 0;
  std::array<std::string_view, 2 * LinkReceiver::kMostLinks> ends_;
  std::array<double, LinkReceiver::kMostLinks> text_weights_{};
  std::size_t text_count_ = 0;
  std::string copies_;
};

}  // namespace rankfold
