#include "rankfold/io/output/shard_cutter.h"

namespace rankfold {

ShardCutter::ShardCutter(World& world, PagePool& pool, RowFormat format, ShardSize size,
                         std::unique_ptr<FileDestination> files, Makes makes)
    : pool_(pool),
      format_(format),
      size_(size),
      makes_(makes),
      files_(std::move(files)),
      pages_(pool),
      stretches_(world, pool, 0, add_counts, [this](const Placed& stretch) { pass_on(stretch); }) {}

std::uint64_t ShardCutter::length_of(std::string_view rows) const {
  if (size_.unit == ShardSize::Unit::kBytes) return rows.size();
  std::uint64_t count = 0;
  for (; !rows.empty(); ++count) take_row(format_, rows);
  return count;
}

bool ShardCutter::has_cut(std::uint64_t first, std::uint64_t length) const {
  return (first + length - 1) / size_.count > (first > 0 ? (first - 1) / size_.count : 0);
}

void ShardCutter::append(Page page) {
  if (page.empty()) return;
  lengths_.push_back(length_of(page.bytes()));
  pages_.push(std::move(page));
  stretches_.add_page(lengths_.back());
}

void ShardCutter::begin_file() {
  lengths_.push_back(0);
  stretches_.add_page(0);
}

void ShardCutter::commit() {
  stretches_.finish();
  files_->commit();
}

void ShardCutter::replay(Destination& next, const std::function<Page(Page)>& change) {
  stretches_.finish();
  files_->replay(next, change);
}

void ShardCutter::pass_on(const Placed& stretch) {
  std::uint64_t first = stretch.place;
  bool begins_file = first == 0;
  for (std::size_t count = 0; count < stretch.pages; ++count, lengths_.pop_front()) {
    if (lengths_.front() == 0) {
      files_->begin_file();
      begins_file = true;
      continue;
    }
    Page page = pages_.pop();
    if (has_cut(first, lengths_.front())) {
      cut(page.bytes(), first, begins_file);
    } else {
      files_->append(std::move(page));
    }
    first += lengths_.front();
    begins_file = false;
  }
  files_->end_segments(stretch.range);
}

void ShardCutter::cut(std::string_view rows, std::uint64_t first, bool begins_file) {
  const char* start = rows.data();
  while (!rows.empty()) {
    const std::string_view row = take_row(format_, rows);
    const std::uint64_t length = size_.unit == ShardSize::Unit::kBytes ? row.size() : 1;
    if (!std::exchange(begins_file, false) && has_cut(first, length)) {
      files_->append(pool_.copy_of({std::exchange(start, row.data()), row.data()}));
      makes_ == Makes::kFiles ? files_->begin_file() : files_->begin_group();
    }
    first += length;
  }
  files_->append(pool_.copy_of({start, rows.data()}));
}

}  // namespace rankfold
