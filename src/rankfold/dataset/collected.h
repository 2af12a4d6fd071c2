// A small dataset, whole, on every rank.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "rankfold/record/codec.h"
#include "rankfold/record/record.h"

namespace rankfold {

// A record is a tuple, unless it has one field. Views in it live as long as any copy of this object.
template <class... Ts>
class Collected {
 public:
  using Element =
      std::conditional_t<sizeof...(Ts) == 1, std::tuple_element_t<0, std::tuple<Ts...>>, std::tuple<Ts...>>;

  Collected() = default;
  // Takes framed records that are followed by kPadding bytes.
  explicit Collected(std::string bytes) : storage_(std::make_shared<Storage>(Storage{std::move(bytes)})) {
    const std::string_view framed(storage_->bytes.data(), storage_->bytes.size() - kPadding);
    framing::for_each(framed, [&](const Record& record, std::string_view /*framed*/) {
      Decoder& in = storage_->decoder;
      in.at = record.value.data();
      in.end = framing::end_of(record);
      elements_.push_back(decode<Form::kKeyTail, Element>(in));
    });
  }

  auto begin() const { return elements_.begin(); }
  auto end() const { return elements_.end(); }
  std::size_t size() const { return elements_.size(); }
  bool empty() const { return elements_.empty(); }
  decltype(auto) operator[](std::size_t index) const { return elements_[index]; }

 private:
  struct Storage {
    std::string bytes;
    Decoder decoder{{}};
  };

  std::shared_ptr<Storage> storage_;
  std::vector<Element> elements_;
};

}  // namespace rankfold
