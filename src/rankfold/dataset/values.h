// The values of one key, as group_by_key() gives them.
#pragma once

#include <cstddef>
#include <forward_list>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include "rankfold/dataset/reducers.h"
#include "rankfold/record/codec.h"
#include "rankfold/shuffle/record_store.h"
#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {
namespace detail {

// The records of one key, which stream past once. It lives as long as the call that gets the group.
struct Group {
  SortedCursor& cursor;
  std::string_view key;
  bool has_positions;
  // An algorithm or a container may hold on to what it reads, so the bytes behind views are then kept.
  bool keeps_bytes = false;
  Decoder decoder{{}};
  std::forward_list<std::string> kept{};

  template <class Value>
  Value current() {
    std::string_view bytes = cursor.record().value;
    if (holds_view<Value>() && keeps_bytes) {
      bytes = {kept.emplace_front(bytes.data(), bytes.size() + kIntegerBound).data(), bytes.size()};
      kept.splice_after(kept.before_begin(), decoder.unescaped);
    }
    decoder = Decoder(bytes);
    return RecordStore::decode_fields<Value>(decoder, has_positions);
  }
};

}  // namespace detail

// A range for one pass; a copy goes on from where the original is. In a range-for, a view is valid until the
// next value is reached. Views that an algorithm or a container's constructor reads last as long as the call.
template <class Value>
class Values {
 public:
  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming): the standard library's names
    using value_type = Value;
    using reference = Value;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::input_iterator_tag;
    // NOLINTEND(readability-identifier-naming)

    Iterator() = default;
    explicit Iterator(detail::Group& group) : group_(&group) {}
    // A range-for never copies its iterator, and every algorithm does.
    Iterator(const Iterator& other) : group_(other.group_) {
      if (group_ != nullptr) group_->keeps_bytes = true;
    }
    Iterator& operator=(const Iterator&) = default;

    Value operator*() const { return group_->template current<Value>(); }
    Iterator& operator++() {
      group_->cursor.advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(const Iterator& other) const { return is_end() == other.is_end(); }

   private:
    bool is_end() const { return group_ == nullptr || !group_->cursor.is_at(group_->key); }

    detail::Group* group_ = nullptr;
  };

  explicit Values(detail::Group& group) : group_(&group) {}

  Iterator begin() const { return Iterator(*group_); }
  Iterator end() const { return {}; }

  // The values that are left. The vector is outside the budget.
  std::vector<Value> to_vector() const {
    group_->keeps_bytes = true;
    return std::vector<Value>(begin(), end());
  }

 private:
  detail::Group* group_;
};

}  // namespace rankfold
