#include "rankfold/table/formats/jsonl/json_shapes.h"

#include <algorithm>
#include <bit>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/jsonl/json_stops.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// Objects that are used as maps have no end of shapes.
constexpr std::size_t kMostSteps = 2048;
constexpr std::size_t kMostBranches = 8;
constexpr std::size_t kMostTextBytes = std::size_t{1} << 19;
constexpr std::size_t kLongestPath = 256;
constexpr std::size_t kLongestLesson = std::size_t{1} << 17;

inline std::size_t next_stop(const scan::Bitmap& stops, std::size_t from) {
  std::size_t word = from / scan::kBlock;
  if (const std::uint64_t rest = stops[word] >> (from % scan::kBlock); rest != 0)
    return from + static_cast<std::size_t>(std::countr_zero(rest));
  while (stops[++word] == 0) {
  }
  return (word * scan::kBlock) + static_cast<std::size_t>(std::countr_zero(stops[word]));
}

// The stops of a line of up to JsonStops::kLongestLine bytes.
class ShortLineStops {
 public:
  explicit ShortLineStops(std::string_view line) { mark_json_stops(line, stops_); }

  std::size_t next(scan::Bitmap JsonStops::* kind, std::size_t from) const {
    return next_stop(stops_.*kind, from);
  }

 private:
  JsonStops stops_;
};

// Those of any line, which are marked a window at a time.
class LongLineStops {
 public:
  explicit LongLineStops(std::string_view line) : line_(line) {}

  std::size_t next(scan::Bitmap JsonStops::* kind, std::size_t from) {
    for (; from < line_.size(); from = end_) {
      if (from < start_ || from >= end_) {
        start_ = from;
        end_ = std::min(from + JsonStops::kLongestLine, line_.size());
        mark_json_stops(line_.substr(start_, end_ - start_), stops_);
      }
      if (const std::size_t stop = start_ + next_stop(stops_.*kind, from - start_); stop < end_) return stop;
    }
    return line_.size();
  }

 private:
  std::string_view line_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  JsonStops stops_;
};

// The end of the string or bare word that starts at line[at], or `at` if there is none.
template <class Stops>
inline std::size_t skip_value(std::string_view line, Stops& stops, std::size_t at, bool& escaped) {
  if (at == line.size() || line[at] != '"') return stops.next(&JsonStops::in_word, at);
  for (std::size_t next = at + 1; (next = stops.next(&JsonStops::in_string, next)) < line.size(); next += 2) {
    if (line[next] == '"') return next + 1;
    if (line[next] != '\\' || next + 1 == line.size() || static_cast<unsigned char>(line[next + 1]) < ' ')
      break;
    escaped = true;
  }
  return at;
}

// The brackets that are open, each with its latest key or position.
class OpenBrackets {
 public:
  explicit OpenBrackets(JsonShapes::Options options) : counts_elements_(options.counts_elements) {}

  // Takes a key or a mark. Returns false if it is out of place.
  bool take(std::string_view token) {
    if (token == "{" || token == "[") {
      levels_.push_back({token, 0});
    } else if (levels_.empty()) {
      return false;
    } else if (token == "}" || token == "]") {
      levels_.pop_back();
    } else if (levels_.back().name == "[") {
      levels_.back().position += token == "," && counts_elements_ ? 1U : 0U;
    } else if (token.starts_with('"')) {
      levels_.back().name = token;
    }
    return true;
  }

  std::string path() const {
    std::string path;
    for (const Level& level : levels_) path.append(level.name).append(std::to_string(level.position));
    return path;
  }

 private:
  struct Level {
    std::string_view name;  // A key in its quotes, or else the bracket.
    std::size_t position;
  };

  bool counts_elements_;
  std::vector<Level> levels_;
};

}  // namespace

// Empty if the line teaches nothing.
std::vector<JsonShapes::Piece> JsonShapes::cut(std::string_view line,
                                               const std::vector<Wanted>& wanted) const {
  std::vector<Piece> pieces;
  LongLineStops stops(line);
  OpenBrackets brackets(options_);
  auto next = wanted.begin();
  const char* start = line.data();
  for (std::string_view rest = line; !rest.empty();) {
    bool escaped = false;
    const std::size_t at = line.size() - rest.size();
    const std::size_t length = skip_value(line, stops, at, escaped) - at;
    const std::string_view token = rest.substr(0, std::max<std::size_t>(length, 1));
    rest.remove_prefix(token.size());
    const bool is_wanted = next != wanted.end() && next->token.data() == token.data();
    if (length == 0 || trim(rest).starts_with(':')) {
      if (!brackets.take(token)) return {};
    } else if (is_wanted || !options_.only_wanted) {
      pieces.push_back({{start, token.data()}, brackets.path(), is_wanted ? next++->slots : nullptr});
      if (pieces.back().path.size() > kLongestPath || pieces.size() > kMostSteps) return {};
      start = rest.data();
    }
    if (token == "\"") return {};
  }
  pieces.push_back({{start, line.data() + line.size()}, "", nullptr});
  const bool can_match = std::ranges::none_of(pieces, &std::string_view::empty, &Piece::text);
  return next == wanted.end() && can_match ? pieces : std::vector<Piece>();
}

std::uint32_t JsonShapes::state_after(const std::string& path) {
  if (path.empty()) return Step::kNone;
  const auto [state, is_new] = states_.try_emplace(path, static_cast<std::uint32_t>(steps_.size()));
  if (is_new) steps_.emplace_back();
  return state->second;
}

void JsonShapes::learn(std::string_view line, const std::vector<Wanted>& wanted) {
  if (steps_.size() > kMostSteps || text_bytes_ > kMostTextBytes || line.size() > kLongestLesson) return;
  for (std::uint32_t at = 0; const Piece& piece : cut(line, wanted)) {
    const std::uint32_t next = state_after(piece.path);
    for (std::size_t branches = 1; !steps_[at].text.empty() && steps_[at].text != piece.text; ++branches) {
      if (branches == kMostBranches) return;
      if (steps_[at].other == Step::kNone) {
        steps_[at].other = static_cast<std::uint32_t>(steps_.size());
        steps_.emplace_back();
      }
      at = steps_[at].other;
    }
    Step& step = steps_[at];
    if (step.text.empty()) text_bytes_ += piece.text.size();
    step = {{}, {}, std::string(piece.text), piece.slots, next, step.other};
    std::fill_n(step.mask.begin(), piece.text.copy(step.start.data(), step.start.size()), '\xFF');
    at = next;
  }
}

inline bool JsonShapes::Step::is_at(const char* at, const char* end) const {
  if (text.size() - 1 >= static_cast<std::size_t>(end - at)) return false;
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  const auto differences = [&](std::size_t first) {
    return (load<Words>(at + first) ^ load<Words>(&start[first])) & load<Words>(&mask[first]);
  };
  const Words different = differences(0) | differences(16);
  return (different[0] | different[1]) == 0 &&
         (text.size() <= start.size() || std::string_view(at, text.size()) == text);
}

template <class Stops>
inline bool JsonShapes::match_with(std::string_view line, std::vector<Wanted>& found) const {
  Stops stops(line);
  found.clear();
  const Step* const steps = steps_.data();
  std::size_t at = 0;
  for (std::uint32_t index = 0; index != Step::kNone;) {
    const Step& step = steps[index];
    index = step.other;
    if (!step.is_at(line.data() + at, line.data() + line.size())) continue;
    const std::size_t value = at + step.text.size();
    if (step.next == Step::kNone) return value == line.size();
    bool escaped = false;
    const std::size_t after = skip_value(line, stops, value, escaped);
    // A longer step may start as this one does.
    if (after == value) continue;
    if (step.slots != nullptr)
      found.emplace_back() = {{line.data() + value, after - value}, step.slots, escaped};
    at = after;
    index = step.next;
  }
  return false;
}

bool JsonShapes::match(std::string_view line, std::vector<Wanted>& found) const {
  return line.size() <= JsonStops::kLongestLine ? match_with<ShortLineStops>(line, found)
                                                : match_with<LongLineStops>(line, found);
}

}  // namespace rankfold
