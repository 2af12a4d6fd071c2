// Finds the dotted paths that JSON lines have, which are their columns.
#include <fmt/core.h>

#include <deque>
#include <map>
#include <set>

#include "rankfold/table/formats/jsonl/json_objects.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/table/formats/jsonl/key_map.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

class PathCollector {
 public:
  void add_lines(std::string_view lines) {
    json::parser parser;
    const auto add_record = [&](std::string_view record) {
      try {
        if (trim(record).empty()) return;
        // Only the last records lack the padding, and so are copied.
        const bool is_padded = lines.end() - record.end() >= static_cast<std::ptrdiff_t>(kParserPadding);
        const simdjson::padded_string copy(is_padded ? std::string_view("") : record);
        with_object(parser, trim(is_padded ? record : std::string_view(copy)),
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
    std::string key;
    JsonKeyMap<Node> keys;
  };

  void add(json::object& object, Node& node, int depth) {
    constexpr int kDeepest = 16;
    for (auto&& result : object) {
      json::field& field = field_of(result);
      const std::string_view key = field.unescaped_key();
      Node* child = node.keys.find(key);
      if (child == nullptr) {
        if (has_too_many_paths(paths.size(), path_bytes_)) continue;
        child = &nodes_.emplace_back(Node{.path = paths.size(), .key = std::string(key), .keys = {}});
        node.keys.add(child->key, child);
        paths.push_back({depth == 1 ? std::string(key) : fmt::format("{}.{}", paths[node.path].path, key)});
        path_bytes_ += paths.back().path.size();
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
  std::size_t path_bytes_ = 0;
};

}  // namespace

std::vector<JsonPath> json_paths(std::string_view lines) {
  PathCollector collector;
  collector.add_lines(lines);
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

}  // namespace rankfold
