// The parser of JSON lines. simdjson's on-demand interface skips the values that are not asked for, and
// gives numbers as they are written.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/jsonl/json_objects.h"
#include "rankfold/table/formats/jsonl/json_shapes.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/table/formats/jsonl/key_map.h"
#include "rankfold/table/formats/lines/lines.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

// simdjson keeps its buffers, which a longer record makes too large to keep.
constexpr std::size_t kLongRecord = 256 * kKiB;

bool counts_elements(const TableLayout& layout, const std::vector<CellSource>& sources) {
  return std::ranges::any_of(sources, [&](const CellSource& source) {
    const std::string& path = layout.names[source.field];
    return std::ranges::adjacent_find(path, [](char a, char b) { return a == '.' && is_digit(b); }) !=
           path.end();
  });
}

class JsonlParser final : public RecordParser {
 public:
  JsonlParser(const TableLayout& layout, const ParserRequest& request)
      : others_(request.is_complete ? OtherValues::kRefuse : OtherValues::kSkip),
        shapes_({.counts_elements = counts_elements(layout, request.sources),
                 .only_wanted = request.is_complete}) {
    for (const CellSource& source : request.sources) add_path(layout.names[source.field], source);
  }

  void parse(std::string_view block, RowBatch& batch) override {
    batch_ = &batch;
    for_each_line(block, [&](std::string_view line) {
      if (!read_known_shape(line)) read_records(line);
    });
    if (parser_.capacity() > kLongRecord) parser_ = json::parser();
  }

  bool has_seen(std::size_t field) const override { return leaves_.at(field)->seen; }

 private:
  // What becomes of a value that is not asked for.
  enum class OtherValues : std::uint8_t { kSkip, kRefuse };

  // A hash of the levels at which a path is cut into keys.
  using Route = std::uint64_t;

  // A path that is asked for, or the start of one. Each step down adds one of its dotted parts.
  struct Node {
    std::string_view path;
    JsonShapes::Slots slots;
    JsonKeyMap<Node> parts;
    bool takes_dotted_keys = false;  // A part has parts of its own.
    bool seen = false;
    Route first_route = 0;
    Route filled_by = 0;
    std::uint64_t filled_in = 0;  // As lines_read_ counts.
  };

  void add_path(const std::string& name, CellSource source) {
    const std::string_view path = paths_.emplace_back(name);
    Node* leaf = &root_;
    for (std::size_t start = 0, end = 0; start <= path.size(); start = end + 1) {
      end = std::min(path.find('.', start), path.size());
      const std::string_view part = path.substr(start, end - start);
      Node* child = leaf->parts.find(part);
      if (child == nullptr) {
        child = &nodes_.emplace_back();
        child->path = path.substr(0, end);
        leaf->parts.add(part, child);
      }
      leaf->takes_dotted_keys = leaf->takes_dotted_keys || end < path.size();
      leaf = child;
    }
    leaves_[source.field] = leaf;
    (source.is_typed ? leaf->slots.typed : leaf->slots.text).push_back(source.slot);
  }

  void begin_row(std::string_view record) {
    cells_ = batch_->cells(batch_->size());
    std::fill_n(cells_, batch_->width(), record.substr(0, 0));
  }

  void set(const JsonShapes::Slots& slots, std::string_view text, std::string_view json) {
    for (const std::size_t slot : slots.text) cells_[slot] = text;
    for (const std::size_t slot : slots.typed) cells_[slot] = json;
  }

  // Sets the cells of a value that has no escapes and is not nested, if it is valid.
  bool take(std::string_view token, const JsonShapes::Slots& slots) {
    std::string_view text = token;
    if (token.starts_with('"')) {
      text = {token.data() + 1, token.size() - 2};
    } else if (token == "null") {
      text = token = token.substr(0, 0);
    } else if (!is_literal(token)) {
      return false;
    }
    set(slots, text, token);
    return true;
  }

  // Likewise for a string that has escapes.
  bool take_escaped(std::string_view token, const JsonShapes::Slots& slots) {
    char* const text = batch_->allocate(token.size());
    const char* const end = unescape_json(token.substr(1, token.size() - 2), text);
    if (end != nullptr) set(slots, {text, end}, token);
    return end != nullptr;
  }

  bool read_known_shape(std::string_view record) {
    const std::string_view text = trim(record);
    if (text.empty()) return true;
    begin_row(record);
    const auto is_taken = [&](const JsonShapes::Wanted& value) {
      return value.has_escapes ? take_escaped(value.token, *value.slots) : take(value.token, *value.slots);
    };
    if (!shapes_.match(text, wanted_) || !std::ranges::all_of(wanted_, is_taken)) return false;
    batch_->commit(record);
    return true;
  }

  void read_records(std::string_view line) {
    for_each_marked(line, [&](std::string_view record) {
      if (record.size() < line.size() && read_known_shape(record)) return;
      try {
        read_record(trim(record));
      } catch (const BadRecord& cause) {
        return batch_->reject(record, cause);
      }
      batch_->commit(record);
    });
  }

  void read_record(std::string_view text) {
    // Learning costs more than reading, so after the first lines it is done seldom.
    constexpr std::uint64_t kLinesPerLesson = 32;
    begin_row(text);
    escapes_ = text.find('\\') != std::string_view::npos;
    ++lines_read_;
    teaches_ = lines_read_ < kLinesPerLesson || lines_read_ % kLinesPerLesson == 0;
    wanted_.clear();
    depth_ = 0;
    with_object(parser_, text, [&](json::document& document, json::object object) {
      document_ = &document;
      read_object(object, root_, 0, others_);
    });
    if (teaches_) shapes_.learn(text, wanted_);
  }

  // {"a":{"b":1}} and {"a.b":2} reach one column by two routes, and a row may fill it by only one. Shapes are
  // learned for the first route alone, so a row that has both comes here. Returns whether the value counts.
  bool claim(Node& node, Route route, std::string_view token) {
    if (node.first_route == 0) node.first_route = route;
    if (route != node.first_route) teaches_ = false;
    const bool is_taken = node.filled_in == lines_read_ && node.filled_by != route;
    if (token == "null") return !is_taken;
    if (is_taken) {
      throw BadRecord(
          fmt::format("a nested key and a key with a dot both give the column {}", excerpt(node.path)),
          "Rename one, write the whole records to JSONL");
    }
    node.filled_in = lines_read_;
    node.filled_by = route;
    return true;
  }

  // A key may itself hold dots, and then leads several steps down.
  static Node* follow(Node* node, std::string_view key) {
    if (Node* const part = node->parts.find(key); part != nullptr || !node->takes_dotted_keys) return part;
    for (std::size_t start = 0, end = 0; node != nullptr && start <= key.size(); start = end + 1) {
      end = std::min(key.find('.', start), key.size());
      node = node->parts.find(key.substr(start, end - start));
    }
    return node;
  }

  // Likewise for a key without escapes, which ends at a quote.
  static Node* follow_raw(Node* node, const char* raw) {
    for (std::size_t size = 0;; raw += size + 1) {
      node = node->parts.find(
          [&](std::string_view part) {
            size = 0;
            while (size < part.size() && raw[size] == part[size] && raw[size] != '"') ++size;
            return size == part.size() && (raw[size] == '"' || raw[size] == '.');
          },
          [&] {
            while (raw[size] != '"' && raw[size] != '.') ++size;
            return std::string_view(raw, size);
          });
      if (node == nullptr || raw[size] == '"') return node;
    }
  }

  void read_object(json::object object, Node& node, Route route, OtherValues others) {
    for (auto&& result : object) {
      json::field& field = field_of(result);
      const char* const raw = field.key().raw();
      const std::string_view key = escapes_ ? field.unescaped_key().value() : "";
      Node* const child = escapes_ ? follow(&node, key) : follow_raw(&node, raw);
      if (child == nullptr && others == OtherValues::kRefuse)
        refuse_unless_null(field.value(), escapes_ ? key : std::string_view(raw, std::strchr(raw, '"')));
      if (child != nullptr)
        read_value(field.value(), *child, route, child->slots.empty() ? others : OtherValues::kSkip);
    }
  }

  void read_array(json::array array, Node& node, Route route) {
    std::size_t index = 0;
    for (json::value element : array) {
      if (node.parts.empty()) continue;
      Node* const child = node.parts.find(std::to_string(index++));
      if (child != nullptr) read_value(element, *child, route, OtherValues::kSkip);
    }
  }

  void read_value(json::value& value, Node& node, Route above, OtherValues others) {
    const Route route = (above * 1000003) + node.path.size() + 1;
    node.seen = true;
    std::string_view text = trim(value.raw_json_token());
    if (!node.slots.empty() && !claim(node, route, text)) return;
    if (others == OtherValues::kRefuse && !text.starts_with('{')) refuse_unless_null(value, text);
    if (!node.slots.empty()) wanted_.push_back({text, &node.slots});
    if (text.starts_with('{') || text.starts_with('[')) {
      if (++depth_ >= kDeepestJsonPath) {
        throw BadRecord(
            fmt::format("the path {} leads more than {} levels down", excerpt(node.path), kDeepestJsonPath),
            "Ask for a value that holds it");
      }
      if (text[0] == '{') {
        read_object(value.get_object(), node, route, others);
      } else {
        read_array(value.get_array(), node, route);
      }
      --depth_;
      text = trim({text.data(), document_->current_location().value()});
      set(node.slots, text, text);
    } else if (!node.slots.empty() && escapes_ && text.starts_with('"') &&
               text.find('\\') != std::string_view::npos) {
      set(node.slots, batch_->keep(value.get_string()), text);
    } else {
      // Skipping a string that a colon follows would take it for a key.
      if (text.starts_with('"')) value.get_raw_json_string().value();
      if (!node.slots.empty() && !take(text, node.slots))
        throw BadRecord(excerpt(text) + " is not a JSON value");
    }
  }

  // Python writes NaN and Infinity.
  static bool is_literal(std::string_view token) {
    Decimal number;
    const NumberStatus status = read_number(token, {.mark = '.', .stated = true}, number);
    return status == NumberStatus::kNumber || status == NumberStatus::kTooLong || token == "true" ||
           token == "false" || token == "NaN" || token == "Infinity" || token == "-Infinity";
  }

  static void refuse_unless_null(json::value& value, std::string_view what) {
    if (trim(value.raw_json_token()) == "null") return;
    throw BadRecord(
        fmt::format("{} has no column, since the input's first rows lack its key", excerpt(what)),
        "Name the columns with select --columns, or read the JSON from a file, as the first input");
  }

  OtherValues others_;
  JsonShapes shapes_;
  std::deque<std::string> paths_;
  Node root_;
  std::deque<Node> nodes_;
  std::unordered_map<std::size_t, Node*> leaves_;
  json::parser parser_;
  std::uint64_t lines_read_ = 0;  // By simdjson.
  // The row being read.
  std::vector<JsonShapes::Wanted> wanted_;
  RowBatch* batch_ = nullptr;
  json::document* document_ = nullptr;
  std::string_view* cells_ = nullptr;
  std::size_t depth_ = 0;
  bool escapes_ = false;
  bool teaches_ = false;
};

}  // namespace

std::unique_ptr<RecordParser> make_jsonl_parser(const TableLayout& layout, const ParserRequest& request) {
  return without_comments(layout, std::make_unique<JsonlParser>(layout, request));
}

}  // namespace rankfold
