// The form in which messages travel between hosts: a last byte tells whether the rest is compressed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "rankfold/base/pages.h"

namespace rankfold {

// A page stays plain anyway unless it is for another host, and compressing makes it smaller.
enum class Packing : std::uint8_t { kPlain, kCompressed };

class PagePacker {
 public:
  static constexpr std::size_t kMarkSize = 1;

  PagePacker();
  ~PagePacker();

  // In place.
  void pack(Page& page, Packing packing);
  static void pack(std::string& bytes);
  Page unpack(Page page, PagePool& pool);

 private:
  struct Codec;
  std::unique_ptr<Codec> codec_;
};

// A page of `size` bytes that are yet to be written.
Page page_for_message(PagePool& pool, std::size_t size);

}  // namespace rankfold
