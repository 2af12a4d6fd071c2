#include "rankfold/table/writing/table_writer.h"

#include "rankfold/io/output/pending_file.h"
#include "rankfold/io/output/quoting.h"

namespace rankfold {

TableWriter::TableWriter(World& world, PagePool& pool, TableOutput output)
    : world_(world),
      pool_(pool),
      output_(std::move(output)),
      sink_(output_format(output_.path).sink),
      joiner_(world, pool.memory(),
              [this](SegmentRange range) {
                rows_.flush();
                destination_->end_segments(range);
              }),
      rows_(pool, sink_.choose_rows(output_), output_.columns,
            [this](Page page) {
              if (on_rows) on_rows(page.bytes());
              joiner_.add_bytes(page.size());
              destination_->append(std::move(page));
            }),
      first_format_(rows_.format()) {
  output_.is_direct = is_direct_output(world, output_.path);
  destination_ = sink_.open(world, pool, output_, first_format_);
}

std::uint64_t TableWriter::commit() {
  joiner_.flush();
  // Whether TSV needs quotes is known only now. It seldom does, so that case pays for a second pass.
  const bool needs_quotes = world_.any(rows_.format() != first_format_);
  if (needs_quotes) {
    std::unique_ptr<Destination> quoted = sink_.open(world_, pool_, output_, RowFormat::kQuotedTsv);
    std::uint64_t replayed = 0;
    destination_->replay(*quoted, [&](Page page) {
      replayed += page.size();
      return replayed <= rows_.plain_bytes() ? requote(pool_, std::move(page)) : std::move(page);
    });
    destination_ = std::move(quoted);
  }
  destination_->commit();
  return world_.sum(rows_.rows());
}

}  // namespace rankfold
