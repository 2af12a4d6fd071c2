// The parser of JSON lines. simdjson's on-demand interface skips the values that are not asked for, and
// gives numbers as they are written.
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <set>

#include "rankfold/io/input/byte_stream.h"
#include "rankfold/table/formats/jsonl/json_shapes.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/table/formats/lines/lines.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

namespace json = simdjson::ondemand;

static_assert(kParserPadding >= simdjson::SIMDJSON_PADDING);

// Calls `use` with the object that is all of `line`. Throws BadRecord.
template <class F>
void with_object(json::parser& parser, std::string_view line, F&& use) {
  if (!line.starts_with('{')) throw BadRecord(excerpt(line) + " is not a JSON object");
  try {
    json::document document = parser.iterate(line.data(), line.size(), line.size() + kParserPadding);
    use(document, document.get_object().value());
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
      throw BadRecord("text follows the JSON object");
  } catch (const simdjson::simdjson_error& error) {
    std::string_view cause = error.what();
    if (cause.ends_with('.')) cause.remove_suffix(1);
    throw BadRecord(fmt::format("the line is not valid JSON ({})", cause));
  }
}

// The elements of an array may share a line.
template <class F>
void for_each_marked(std::string_view line, F use) {
  for (std::size_t start = 0, end = 0; end != line.size(); start = end + 1) {
    end = std::min(line.find(kRecordMark, start), line.size());
    use(line.substr(start, end - start));
  }
}

// In place: copying a field out of its result would cost a third of the time.
json::field& field_of(simdjson::simdjson_result<json::field>& result) {
  if (result.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(result.error());
  return result.value_unsafe();
}

template <class Node>
struct Edge {
  std::string key;
  Node* node;
};

// Rows mostly have their keys in one order, so the search starts after the last match.
template <class Node, class Matches>
Node* follow(const std::vector<Edge<Node>>& edges, std::size_t& next, Matches matches) {
  for (std::size_t left = edges.size(); left > 0; --left) {
    const Edge<Node>& edge = edges[next];
    next = next + 1 == edges.size() ? 0 : next + 1;
    if (matches(edge.key)) return edge.node;
  }
  return nullptr;
}

bool counts_elements(const TableLayout& layout, const std::vector<CellSource>& sources) {
  return std::ranges::any_of(sources, [&](const CellSource& source) {
    const std::string& path = layout.names[source.field];
    return std::ranges::adjacent_find(path, [](char a, char b) { return a == '.' && is_digit(b); }) !=
           path.end();
  });
}

class JsonlParser final : public RecordParser {
 public:
  JsonlParser(const TableLayout& layout, const std::vector<CellSource>& sources, bool complete)
      : complete_(complete), shapes_(counts_elements(layout, sources)) {
    for (const CellSource& source : sources) add_path(layout.names[source.field], source);
  }

  void parse(std::string_view block, RowBatch& batch) override {
    batch_ = &batch;
    for_each_line(block, [&](std::string_view line) {
      if (!read_known_shape(line)) read_records(line);
    });
  }

  bool has_seen(std::size_t field) const override { return leaves_.at(field)->seen; }

 private:
  // A hash of the levels at which a path is cut into keys.
  using Route = std::uint64_t;

  // A path that is asked for, or the start of one.
  struct Node {
    std::string_view path;
    JsonShapes::Slots slots;
    std::vector<Edge<Node>> edges;
    bool seen = false;
    Route first_route = 0;
    Route filled_by = 0;
    std::uint64_t filled_in = 0;  // As lines_read_ counts.
  };

  // A key may itself hold dots, so each start of the path leads to each longer one.
  void add_path(const std::string& path, CellSource source) {
    const std::string dotted = '.' + path;
    std::vector<std::size_t> starts = {0};
    for (std::size_t end = 0; end <= path.size(); ++end) {
      if (end < path.size() && path[end] != '.') continue;
      const auto [entry, is_new] = nodes_.try_emplace(dotted.substr(0, end + 1));
      entry->second.path = std::string_view(entry->first).substr(1);
      for (const std::size_t start : starts) {
        if (is_new)
          nodes_[dotted.substr(0, start)].edges.push_back({path.substr(start, end - start), &entry->second});
      }
      starts.push_back(end + 1);
    }
    Node* const leaf = leaves_[source.field] = &nodes_[dotted];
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

  bool read_known_shape(std::string_view record) {
    const std::string_view text = trim(record);
    if (text.empty()) return true;
    begin_row(record);
    const auto is_taken = [&](const JsonShapes::Wanted& value) { return take(value.token, *value.slots); };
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
    with_object(parser_, text, [&](json::document& document, json::object object) {
      document_ = &document;
      read_object(object, *root_, 0, complete_);
    });
    if (teaches_) shapes_.learn(text, wanted_, complete_);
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

  void read_object(json::object object, const Node& node, Route route, bool complete) {
    std::size_t next = 0;
    for (auto&& result : object) {
      json::field& field = field_of(result);
      const char* const raw = field.key().raw();
      Node* child = nullptr;
      if (escapes_ || complete) {
        const std::string_view key =
            escapes_ ? field.unescaped_key().value() : std::string_view(raw, std::strchr(raw, '"'));
        child = follow(node.edges, next, [&](const std::string& wanted) { return wanted == key; });
        if (child == nullptr && complete) refuse_unless_null(field.value(), key);
      } else {
        child = follow(node.edges, next, [&](const std::string& wanted) {
          std::size_t size = 0;
          while (size < wanted.size() && raw[size] == wanted[size] && raw[size] != '"') ++size;
          return size == wanted.size() && raw[size] == '"';
        });
      }
      if (child != nullptr) read_value(field.value(), *child, route, complete && child->slots.empty());
    }
  }

  void read_array(json::array array, const Node& node, Route route) {
    std::size_t index = 0;
    std::size_t next = 0;
    for (json::value element : array) {
      if (node.edges.empty()) continue;
      const std::string key = std::to_string(index++);
      Node* child = follow(node.edges, next, [&](const std::string& wanted) { return wanted == key; });
      if (child != nullptr) read_value(element, *child, route, false);
    }
  }

  void read_value(json::value& value, Node& node, Route above, bool complete) {
    const Route route = (above * 1000003) + node.path.size() + 1;
    node.seen = true;
    std::string_view text = trim(value.raw_json_token());
    if (!node.slots.empty() && !claim(node, route, text)) return;
    if (complete && !text.starts_with('{')) refuse_unless_null(value, text);
    if (!node.slots.empty()) wanted_.push_back({text, &node.slots});
    if (text.starts_with('{') || text.starts_with('[')) {
      if (text[0] == '{') {
        read_object(value.get_object(), node, route, complete);
      } else {
        read_array(value.get_array(), node, route);
      }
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

  bool complete_;
  JsonShapes shapes_;
  std::map<std::string, Node> nodes_;  // By path, with a dot before each key.
  Node* root_ = &nodes_[""];
  std::map<std::size_t, Node*> leaves_;
  json::parser parser_;
  std::uint64_t lines_read_ = 0;  // By simdjson.
  // The row being read.
  std::vector<JsonShapes::Wanted> wanted_;
  RowBatch* batch_ = nullptr;
  json::document* document_ = nullptr;
  std::string_view* cells_ = nullptr;
  bool escapes_ = false;
  bool teaches_ = false;
};

class PathCollector {
 public:
  void add_lines(std::string_view lines) {
    json::parser parser;
    const auto add_record = [&](std::string_view record) {
      try {
        if (trim(record).empty()) return;
        with_object(parser, trim(record),
                    [&](json::document&, json::object object) { add(object, root_, 1); });
      } catch (const BadRecord&) {  // NOLINT(bugprone-empty-catch): reported when the rows are read.
      }
    };
    for_each_line(lines, [&](std::string_view line) { for_each_marked(line, add_record); });
  }

  std::vector<JsonPath> paths;

 private:
  struct Node {
    std::size_t path = 0;
    std::vector<Edge<Node>> edges;
  };

  void add(json::object& object, Node& node, int depth) {
    constexpr int kDeepest = 16;
    std::size_t next = 0;
    for (auto&& result : object) {
      json::field& field = field_of(result);
      const std::string_view key = field.unescaped_key();
      Node* child = follow(node.edges, next, [&](const std::string& known) { return known == key; });
      if (child == nullptr) {
        if (paths.size() > kMostJsonPaths) continue;
        child = &nodes_.emplace_back(Node{.path = paths.size(), .edges = {}});
        node.edges.push_back({std::string(key), child});
        paths.push_back({depth == 1 ? std::string(key) : fmt::format("{}.{}", paths[node.path].path, key)});
      }
      const std::string_view token = trim(field.value().raw_json_token());
      if (token.starts_with('{') && depth < kDeepest) {
        json::object inner = field.value().get_object();
        add(inner, *child, depth + 1);
      } else if (token != "null") {
        paths[child->path].filled = true;
      }
    }
  }

  Node root_;
  std::deque<Node> nodes_;
};

}  // namespace

std::vector<JsonPath> json_paths(std::string_view lines) {
  const simdjson::padded_string padded(lines);
  PathCollector collector;
  collector.add_lines({padded.data(), padded.size()});
  return std::move(collector.paths);
}

std::vector<std::string> json_columns(const std::vector<JsonPath>& paths) {
  std::map<std::string_view, bool> filled;
  for (const JsonPath& path : paths) filled[path.path] |= path.filled;
  std::vector<std::string> columns;
  std::set<std::string_view> listed;
  for (const JsonPath& path : paths) {
    const std::string prefix = path.path + '.';
    const auto inner = filled.lower_bound(prefix);
    const bool is_parent = !filled[path.path] && inner != filled.end() && inner->first.starts_with(prefix);
    if (!is_parent && listed.insert(path.path).second) columns.push_back(path.path);
  }
  return columns;
}

std::unique_ptr<RecordParser> make_jsonl_parser(const TableLayout& layout, const ParserRequest& request) {
  return without_comments(layout,
                          std::make_unique<JsonlParser>(layout, request.sources, request.is_complete));
}

}  // namespace rankfold
