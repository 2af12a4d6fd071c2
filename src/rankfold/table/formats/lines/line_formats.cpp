// The parsers of plain lines, and of access logs in the common and combined formats:
//   host ident user [time] "method url protocol" status bytes "referrer" "agent"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "rankfold/table/formats/lines/lines.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

constexpr std::array<std::string_view, 9> kAccessLogColumns = {"host",   "user",  "time",     "method", "url",
                                                               "status", "bytes", "referrer", "agent"};
enum LogColumn : std::uint8_t { kHost, kUser, kTime, kMethod, kUrl, kStatus, kBytes, kReferrer, kAgent };
using LogCells = std::array<std::string_view, kAccessLogColumns.size()>;

// Takes the text up to the next space, and the space.
std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find(text, ' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

// Takes "..." and the space after it. Escapes such as \" and \xe4 stay as they are logged.
bool take_quoted(std::string_view& text, std::string_view& value) {
  if (!consume(text, "\"")) return false;
  for (std::size_t end = text.find('"'); end != std::string_view::npos; end = text.find('"', end + 1)) {
    std::size_t backslashes = 0;
    while (backslashes < end && text[end - backslashes - 1] == '\\') ++backslashes;
    if (backslashes % 2 == 0 && (end + 1 == text.size() || text[end + 1] == ' ')) {
      value = text.substr(0, end);
      text.remove_prefix(std::min(end + 2, text.size()));
      return true;
    }
  }
  return false;
}

void split_request(std::string_view request, LogCells& cells) {
  // Scanners and timeouts leave requests without a method.
  const std::string_view whole = request;
  cells[kMethod] = take_word(request);
  if (cells[kMethod].size() == whole.size()) {
    cells[kMethod] = {};
    request = whole;
  }
  const std::size_t last = request.rfind(' ');
  cells[kUrl] = last != std::string_view::npos && request.substr(last).starts_with(" HTTP/")
                    ? request.substr(0, last)
                    : request;
}

bool is_count(std::string_view word) {
  return word == "-" || (!word.empty() && count_leading_digits(word) == word.size());
}

// Returns what the line lacks, or nothing. Fields after the agent are ignored.
std::string_view split_log_line(std::string_view line, LogCells& cells) {
  cells[kHost] = take_word(line);
  const std::string_view second = take_word(line);
  // A server's name and port, or a proxy's list of addresses, may come before the ident field.
  if (cells[kHost].ends_with(',')) {
    cells[kHost].remove_suffix(1);
    for (std::string_view word = second; word.ends_with(',');) word = take_word(line);
    take_word(line);
  } else if (second != "-" && line.starts_with("- ") && !line.starts_with("- [")) {
    cells[kHost] = second;
    take_word(line);
  }
  const std::size_t open = line.find('[');
  const std::size_t close = line.find(']', open);
  if (close == std::string_view::npos || open < 2) return "'host ident user [time]'";
  cells[kUser] = line.substr(0, open - 1);
  cells[kTime] = line.substr(open + 1, close - open - 1);
  line.remove_prefix(close + 1);

  std::string_view request;
  if (!consume(line, " ") || !take_quoted(line, request)) return "a request in quotes";
  split_request(request, cells);
  cells[kStatus] = take_word(line);
  cells[kBytes] = take_word(line);
  if (!is_count(cells[kStatus]) || !is_count(cells[kBytes])) return "a status and a size";
  cells[kReferrer] = cells[kAgent] = {};
  if (!line.starts_with('"')) return {};
  if (!take_quoted(line, cells[kReferrer])) return "a referrer in quotes";
  return take_quoted(line, cells[kAgent]) ? "" : "an agent in quotes";
}

class AccessLogParser final : public RecordParser {
 public:
  explicit AccessLogParser(std::vector<CellSource> sources) : sources_(std::move(sources)) {}

  void parse(std::string_view block, RowBatch& batch) override {
    LogCells fields;
    for_each_line(block, [&](std::string_view line) {
      const std::string_view text = trim(line);
      if (text.empty()) return batch.passed_over.add(PassedOver::kBlank);
      if (const std::string_view missing = split_log_line(text, fields); !missing.empty()) {
        batch.reject(line, BadRecord("not a whole access-log line: expected " + std::string(missing),
                                     "Fix the line, or name another --format"));
        return;
      }
      std::string_view* cells = batch.cells(batch.size());
      for (const CellSource& source : sources_) {
        const std::string_view value = fields[source.field];
        cells[source.slot] = value == "-" || value.empty() ? line.substr(0, 0) : value;
      }
      batch.commit(line);
    });
  }

 private:
  std::vector<CellSource> sources_;
};

class LineParser final : public RecordParser {
 public:
  explicit LineParser(std::vector<CellSource> sources) : sources_(std::move(sources)) {}

  [[gnu::flatten]] void parse(std::string_view block, RowBatch& batch) override {
    // Lines are gathered first, so that no row waits for the batch's count to be stored and loaded again.
    std::string_view* first = &batch.record(batch.size());
    std::string_view* next = first;
    const std::string_view* end = first + batch.room();
    const auto commit = [&](std::span<const std::string_view> lines) {
      const std::size_t width = batch.width();
      for (const CellSource& source : sources_) {
        std::string_view* const cells = batch.cells(batch.size()) + source.slot;
        for (std::size_t row = 0; row < lines.size(); ++row) cells[row * width] = lines[row];
      }
      batch.commit_rows(lines.size());
    };
    for_each_line(block, [&](std::string_view line) {
      *next++ = line;
      if (next != end) return;
      commit({first, next});
      first = next = &batch.record(batch.size());
      end = first + batch.room();
    });
    commit({first, next});
  }

 private:
  std::vector<CellSource> sources_;
};

class CommentFilter final : public RecordParser {
 public:
  CommentFilter(std::string comment, std::unique_ptr<RecordParser> parser)
      : comment_(std::move(comment)), parser_(std::move(parser)) {}

  void parse(std::string_view block, RowBatch& batch) override {
    std::optional<std::string_view> kept;  // The lines since the last comment.
    for_each_line(block, [&](std::string_view line) {
      if (!line.starts_with(comment_)) {
        kept = std::string_view(kept.value_or(line).data(), line.data() + line.size());
        return;
      }
      batch.passed_over.add(PassedOver::kComment);
      if (kept) parser_->parse(*kept, batch);
      kept.reset();
    });
    if (kept) parser_->parse(*kept, batch);
  }
  bool has_seen(std::size_t field) const override { return parser_->has_seen(field); }

 private:
  std::string comment_;
  std::unique_ptr<RecordParser> parser_;
};

}  // namespace

std::unique_ptr<RecordParser> without_comments(const TableLayout& layout,
                                               std::unique_ptr<RecordParser> parser) {
  if (layout.comment.empty()) return parser;
  return std::make_unique<CommentFilter>(layout.comment, std::move(parser));
}

bool is_access_log_line(std::string_view line) {
  LogCells cells;
  return split_log_line(line, cells).empty();
}

std::optional<TableLayout> detect_access_log(const TableHead& head, std::size_t start,
                                             const TableOptions& options) {
  marked_lines(head.text, start, options, "#");
  const std::string_view line = trim(head.text.substr(start, head.text.find_first_of("\r\n", start) - start));
  if (!options.format && line.starts_with('{') && line.ends_with('}')) {
    head.refuse_at(start, "this is JSON, and not an access log. Pass --format jsonl.");
  }
  return TableLayout{.format = TableFormat::kAccessLog,
                     .names = {kAccessLogColumns.begin(), kAccessLogColumns.end()},
                     .data_start = start,
                     .above = lines_above(head.text.substr(0, start), options, "#")};
}

std::unique_ptr<RecordParser> make_access_log_parser(const TableLayout& layout,
                                                     const ParserRequest& request) {
  return without_comments(layout, std::make_unique<AccessLogParser>(request.sources));
}

std::optional<TableLayout> detect_lines(const TableHead& /*head*/, std::size_t start,
                                        const TableOptions& /*options*/) {
  return TableLayout{.format = TableFormat::kText, .names = {"line"}, .data_start = start};
}

std::unique_ptr<RecordParser> make_line_parser(const TableLayout& layout, const ParserRequest& request) {
  return without_comments(layout, std::make_unique<LineParser>(request.sources));
}

}  // namespace rankfold
