#include "rankfold/shuffle/join/join_matches.h"

namespace rankfold {

void MergeMatcher::start(std::unique_ptr<Spool> rights) {
  rights_.start(std::move(rights));
  has_group_ = false;
}

bool MergeMatcher::match(const Record& left) {
  if (!has_group_ || left.key != key_) load_group(left.key);
  for (std::size_t index = 0; index < earlier_.page_count(); ++index) {
    const Page page = earlier_.read(index);
    matches_.add_matched(left, page.bytes());
    matches_.flush();
  }
  matches_.add_matched(left, {group_start_, page_.end()});
  return group_start_ != page_.end();
}

void MergeMatcher::advance_rights() {
  if (rights_.is_last_of_batch() && owns_unmatched) matches_.flush();
  rights_.advance();
}

void MergeMatcher::pass_rights_before(std::optional<std::string_view> key) {
  for (; !rights_.at_end() && (!key || rights_.record().key < *key); advance_rights()) {
    if (owns_unmatched && owns_unmatched(rights_.record().key))
      matches_.add_unmatched_right(rights_.record());
  }
}

void MergeMatcher::load_group(std::string_view key) {
  has_group_ = true;
  key_ = key;
  if (!earlier_.empty()) earlier_.clear();
  group_start_ = page_.end();
  pass_rights_before(key);
  for (; rights_.is_at(key); advance_rights()) {
    const std::size_t size = framing::framed_bound(rights_.record());
    if (page_.room() < size) {
      matches_.flush();
      if (group_start_ != page_.end()) earlier_.push(pool_.copy_of({group_start_, page_.end()}));
      page_ = pool_.allocate(size);
      group_start_ = page_.data();
    }
    page_.set_end(framing::put(page_.end(), rights_.record()));
  }
}

}  // namespace rankfold
