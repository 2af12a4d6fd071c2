// Turns the records of a dump into rows, and checks that they fit together.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "rankfold/io/input/block.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/formats/mediawiki/elements.h"
#include "rankfold/table/formats/mediawiki/frame.h"
#include "rankfold/table/value_reader.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold {
namespace {

using WikiRows = TableOptions::WikiRows;

// A batch ends once its records have this size, so that its texts stay in the cache.
constexpr std::size_t kDumpBatchBytes = 128 * kKiB;

std::string_view timestamp_cell(std::string_view text, RowBatch& batch) {
  if (text.empty() || has_utc_form(text)) return batch.keep(text);
  const std::optional<Instant> time = plain_times().read(text);
  if (!time)
    throw BadRecord(fmt::format("the record's timestamp is {}, and not a time", excerpt(text)),
                    "Fix the record");
  return batch.keep(time->to_string());
}

class DumpParser final : public RecordParser {
 public:
  DumpParser(std::shared_ptr<const DumpLayout> dump, std::vector<CellSource> sources)
      : dump_(std::move(dump)),
        sources_(std::move(sources)),
        needs_content_(dump_->rows != WikiRows::kRevisions ||
                       std::ranges::any_of(sources_,
                                           [](const CellSource& source) {
                                             return needs_content(static_cast<DumpField>(source.field));
                                           })),
        elements_(std::in_place, *dump_),
        content_reader_(dump_->site, sources_) {}

  void begin_block(const Block& block) override {
    heading_ = block.heading;
    next_mark_ = block.next_mark;
    ends_file_ = block.ends_file;
  }

  void parse(std::string_view block, RowBatch& batch) override {
    has_nul_ = block.find('\0') != std::string_view::npos || heading_.find('\0') != std::string_view::npos;
    if (!block.starts_with(kDumpOutline.heading)) resume_page();
    while (!block.empty()) {
      const DumpRecord record = first_record(block);
      block.remove_prefix(record.text.size());
      if (block.empty() && ends_file_ && !ends_dump(record.text)) {
        const std::string_view text = xml::stripped(record.text);
        batch.reject(text.substr(text.size() - std::min<std::size_t>(text.size(), 1)), cut_off_dump());
        break;
      }
      take(record, batch);
      check_end(record, block.empty() ? next_mark_ : kDumpOutline.mark_at(block), batch);
    }
    batch.flush();
    content_reader_.shrink();
    if (elements_->bytes_held() > kMiB) elements_.emplace(*dump_);
  }

  std::string_view work_out(const CellSource& source, std::string_view ticket, RowBatch& batch) override {
    return content_reader_.cell(source, contents_[load<std::size_t>(ticket.data())], batch);
  }

 private:
  void read_heading(const DumpRecord& heading) {
    has_page_ = false;
    refuse_nul(heading.elements);
    elements_->read_page(heading, page_);
    has_page_ = true;
    is_page_kept_ = false;
  }

  // For a block that starts within a page.
  void resume_page() {
    has_page_ = false;
    if (heading_.empty()) return;
    try {
      read_heading(first_record(heading_));
    } catch (const BadRecord&) {  // NOLINT(bugprone-empty-catch): the block that holds it rejects it.
    }
  }

  // A download that has a hole may join the start of one text to the end of another.
  void refuse_nul(std::string_view text) const {
    if (has_nul_ && text.find('\0') != std::string_view::npos)
      throw BadRecord("the record has zero bytes in it, so the file is damaged", "Download it again");
  }

  // The revisions of a bad page go with it.
  void take(const DumpRecord& record, RowBatch& batch) {
    if (batch.size() == 0) {
      batch_bytes_ = 0;
      is_page_kept_ = false;
    }
    try {
      if (record.is_heading) return read_heading(record);
      refuse_nul(record.elements);
      if (!has_page_ || !may_be_row(record) || !fill_row(record, batch)) return;
    } catch (const BadRecord& cause) {
      return batch.reject(record.text, cause);
    }
    batch.commit(xml::stripped(record.elements));
    batch_bytes_ += record.text.size();
    if (batch_bytes_ > kDumpBatchBytes) batch.flush();
  }

  bool may_be_row(const DumpRecord& record) const {
    if (dump_->rows == WikiRows::kRevisions) return true;
    const bool is_redirect = page_.redirect == RedirectSign::kTarget || page_.redirect == RedirectSign::kFlag;
    return record.after_page && page_.space == WikiNamespace::kArticle &&
           !(is_redirect && dump_->rows == WikiRows::kArticles);
  }

  // For the pages of old schemas, whose text decides. A redirect without a target would pass for an article.
  bool is_left_out(const RevisionContent& content) {
    if (dump_->rows == WikiRows::kArticles && content.redirect == RedirectSign::kUnknown)
      return !content_reader_.target_in_text(content).empty();
    return dump_->rows == WikiRows::kPages && content.redirect == RedirectSign::kFlag &&
           content.state != RevisionContent::State::kStub && content_reader_.target_in_text(content).empty();
  }

  bool fill_row(const DumpRecord& record, RowBatch& batch) {
    elements_->find_revision(record);
    if (!std::exchange(is_page_kept_, true)) {
      title_ = batch.keep(page_.title);
      target_ = batch.keep(page_.target);
      batch_bytes_ += title_.size() + target_.size();
    }
    const std::size_t row = batch.size();
    std::string_view ticket;
    if (needs_content_) {
      if (contents_.size() <= row) contents_.resize(row + 1);
      RevisionContent& content = contents_[row] = elements_->content(batch);
      content.redirect = page_.redirect;
      content.target = target_;
      if (is_left_out(content)) return false;
      char* const bytes = batch.allocate(sizeof row);
      ticket = {bytes, store(bytes, row)};
    }
    std::string_view* const cells = batch.cells(row);
    for (const CellSource& source : sources_) cells[source.slot] = cell(source, ticket, batch);
    return true;
  }

  std::string_view cell(const CellSource& source, std::string_view ticket, RowBatch& batch) {
    const auto kept = [&](std::optional<std::string_view> text) {
      return text ? batch.keep(*text) : dump_cell(source, text);
    };
    switch (static_cast<DumpField>(source.field)) {
      case DumpField::kId:
        return dump_cell(source, page_.id, batch);
      case DumpField::kTitle:
        return title_;
      case DumpField::kNamespace:
        return dump_cell(source, page_.space, batch);
      case DumpField::kRevision:
        return dump_cell(source, elements_->revision_id(), batch);
      case DumpField::kTimestamp:
        return timestamp_cell(elements_->timestamp(), batch);
      case DumpField::kContributor:
        return kept(elements_->contributor());
      case DumpField::kComment:
        return kept(elements_->comment());
      default:
        return ticket;
    }
  }

  void check_end(const DumpRecord& record, Outline::Mark next, RowBatch& batch) const {
    if (!record.after_page) {
      if (next == Outline::Mark::kHeading)
        batch.reject(record.text,
                     BadRecord("no </page> follows this record before the next page starts", "Add it"));
      return;
    }
    std::string_view frame = xml::after_filler(*record.after_page);
    if (frame.empty()) {
      if (next == Outline::Mark::kEntry)
        batch.reject(record.text,
                     BadRecord("a revision follows the </page> of this record. Fix the dump", ""));
      return;
    }
    try {
      std::optional site = dump_->site_info;
      read_frame(frame, site);
    } catch (const BadRecord& cause) {
      batch.reject(frame, cause);
    }
  }

  std::shared_ptr<const DumpLayout> dump_;
  std::vector<CellSource> sources_;
  bool needs_content_;
  std::optional<ElementReader> elements_;
  ContentReader content_reader_;

  // Of the block.
  std::string_view heading_;
  Outline::Mark next_mark_ = Outline::Mark::kNone;
  bool ends_file_ = false;
  bool has_nul_ = false;

  DumpPage page_;
  bool has_page_ = false;  // Otherwise its heading is bad.

  // Of the batch. It holds one copy of a page's texts for all its rows.
  std::vector<RevisionContent> contents_;  // By row. A ticket is an index of it.
  std::size_t batch_bytes_ = 0;
  bool is_page_kept_ = false;
  std::string_view title_;
  std::string_view target_;
};

}  // namespace

std::unique_ptr<RecordParser> make_dump_parser(const TableLayout& layout, const ParserRequest& request) {
  return std::make_unique<DumpParser>(layout.dump, request.sources);
}

}  // namespace rankfold
