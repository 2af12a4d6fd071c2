#include "rankfold/graph/link_buffer.h"

#include <algorithm>
#include <utility>

namespace rankfold {

void LinkBuffer::add_copies(std::string_view source, std::string_view target, double weight) {
  const std::size_t size = source.size() + target.size();
  // Growing would move the copies that are waiting.
  if (size > copies_.capacity() - copies_.size()) {
    flush();
    copies_.reserve(std::max<std::size_t>(size, 8 * kKiB));
  }
  copies_.append(source).append(target);
  const std::string_view both = std::string_view(copies_).substr(copies_.size() - size);
  add_views(both.substr(0, source.size()), both.substr(source.size()), weight);
}

void LinkBuffer::flush() {
  if (const std::size_t count = std::exchange(integer_count_, 0); count > 0) {
    receiver_.add(std::span(integers_).first(count),
                  std::span(integer_weights_).first(is_weighted_ ? count : 0), ways_);
  }
  if (const std::size_t count = std::exchange(text_count_, 0); count > 0) {
    receiver_.add(std::span(ends_).first(2 * count), std::span(text_weights_).first(is_weighted_ ? count : 0),
                  ways_);
  }
  copies_.clear();
}

}  // namespace rankfold
