#include "rankfold/table/formats/parquet/writing/nested_column.h"

#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <tuple>

#include "rankfold/base/bytes.h"
#include "rankfold/comm/world.h"
#include "rankfold/record/codec.h"
#include "rankfold/text/json_string.h"

namespace rankfold::parquet::writing {
namespace {

namespace json = simdjson::ondemand;

static_assert(simdjson::SIMDJSON_PADDING <= kPadding);

// A list takes two definition levels.
constexpr int kDeepest = ((1 << kLevelBits) - 1) / 2;
// An object with more keys than this is a map, and would be a struct of mostly missing fields.
constexpr std::size_t kMostFields = 256;
constexpr std::size_t kLongestKey = 256;

// It becomes the whole column's JSON text.
struct Shapeless {};

std::string_view token_of(json::value& value) {
  const std::string_view token = value.raw_json_token();
  return token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
}

TaggedCell scalar_cell(json::value& value, std::string_view token) {
  using Limits = std::numeric_limits<double>;
  static constexpr std::array kOdd = {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
  constexpr std::array<std::string_view, 3> kOddNames = {"NaN", "Infinity", "-Infinity"};
  if (token.starts_with('"')) return {CellType::kText, value.get_string().value()};
  if (is_json_number(token)) return {CellType::kDecimal, token};
  if (token == "true" || token == "false") return {CellType::kBoolean, token};
  if (token == "null") return {};
  const auto odd = static_cast<std::size_t>(std::ranges::find(kOddNames, token) - kOddNames.begin());
  if (odd == kOdd.size()) throw Shapeless();
  return {CellType::kDouble, bytes_of_one(kOdd.at(odd))};
}

SchemaNode group_node(const std::string& name, Repetition::type repetition, std::size_t children) {
  SchemaNode node;
  node.name = name;
  node.__set_repetition(repetition);
  node.__set_children(static_cast<std::int32_t>(children));
  return node;
}

}  // namespace

struct JsonParser::State {
  Lease lease;
  json::parser parser{};
  json::document document{};

  json::value parse(std::string_view text) {
    constexpr std::size_t kCopies = 6;
    if (kCopies * text.size() > lease.size()) lease.resize(kCopies * text.size());
    document = parser.iterate(text.data(), text.size(), text.size() + kPadding).value();
    return document.get_value().value();
  }
};

JsonParser::JsonParser(Memory& memory) : state_(new State{Lease(memory)}) {}
JsonParser::~JsonParser() = default;

class NestedColumn::Places {
 public:
  explicit Places(std::size_t most) : most_(most), places_(1) {}

  bool is_shapeless = false;

  bool is_one_leaf() const { return places_[0].form == Form::kJson; }

  void survey(json::value value, std::uint64_t group) {
    group_ = group;
    survey(0, value, 0);
  }

  // Collective. Leaves every rank with the same places.
  void merge(World& world) {
    std::vector<Summary> own;
    for (const Place& place : places_)
      own.emplace_back(place.parent, place.key, place.first, place.kinds, place.scalars.facts());
    if (world.any(is_shapeless)) throw Shapeless();
    for (const std::string& bytes : world.all_gather(pack(own))) {
      std::vector<std::size_t> numbers;
      for (const auto& [parent, key, first, kinds, facts] : unpack<std::vector<Summary>>(bytes)) {
        numbers.push_back(numbers.empty() ? 0 : child(numbers[parent], key, first));
        Place& place = places_[numbers.back()];
        place.first = std::min(place.first, first);
        place.kinds |= kinds;
        place.scalars.add(facts);
      }
    }
  }

  // `leaf` has the place's path, and the levels of its values.
  void lay_out(std::size_t number, Leaf leaf, Layout& layout) {
    Place& place = places_[number];
    place.form = is_shapeless ? Form::kJson : form_of(place);
    place.first_leaf = layout.leaves.size();
    place.definition = leaf.definition;
    place.repetition = leaf.repetition;
    if (place.form == Form::kList) {
      SchemaNode& list = layout.nodes.emplace_back(group_node(leaf.path.back(), Repetition::OPTIONAL, 1));
      list.__set_old_meaning(OldMeaning::LIST);
      list.__isset.meaning = true;
      list.meaning.__set_sequence({});
      layout.nodes.push_back(group_node("list", Repetition::REPEATED, 1));
      leaf.path.insert(leaf.path.end(), {"list", "element"});
      leaf.definition += 2;
      ++leaf.repetition;
      lay_out(place.children.at(kItem), std::move(leaf), layout);
    } else if (place.form == Form::kStruct) {
      layout.nodes.push_back(group_node(leaf.path.back(), Repetition::OPTIONAL, place.children.size()));
      for (const auto& [key, field] : place.children) place.fields.push_back(field);
      std::ranges::sort(place.fields, {}, [&](std::size_t field) { return places_[field].first; });
      ++leaf.definition;
      leaf.path.emplace_back();
      for (const std::size_t field : place.fields) {
        leaf.path.back() = places_[field].key;
        lay_out(field, leaf, layout);
      }
    } else {
      leaf.number = layout.leaves.size();
      leaf.type = place.form == Form::kJson ? LeafType{LeafType::Kind::kJson} : place.scalars.choose();
      layout.nodes.push_back(leaf.type.node(leaf.path.back()));
      layout.leaves.push_back(std::move(leaf));
    }
    place.end_leaf = layout.leaves.size();
  }

  void write_cell(const TaggedCell& cell, LeafWriter& leaves) const {
    const Place& column = places_[0];
    cell.type ? leaves.add(column.first_leaf, 0, cell)
              : leaves.add_missing(column.first_leaf, column.end_leaf, 0, 0);
  }

  void write(std::size_t number, json::value value, std::uint8_t repetition, LeafWriter& leaves) {
    const Place& place = places_[number];
    const std::string_view token = token_of(value);
    if (token == "null") {
      leaves.add_missing(place.first_leaf, place.end_leaf, repetition,
                         static_cast<std::uint8_t>(place.definition - 1));
    } else if (place.form == Form::kList) {
      write_list(place, value.get_array(), repetition, leaves);
    } else if (place.form == Form::kStruct) {
      write_struct(place, value.get_object(), repetition, leaves);
    } else if (token == "[" || token == "{") {
      leaves.add(place.first_leaf, repetition, {CellType::kNested, simdjson::to_json_string(value).value()});
    } else {
      leaves.add(place.first_leaf, repetition, scalar_cell(value, token));
    }
  }

 private:
  enum class Form : std::uint8_t { kScalar, kList, kStruct, kJson };
  // Where a place first occurs: the group, and the number of places that its rank had seen before.
  using Sighting = std::pair<std::uint64_t, std::uint64_t>;
  using Summary = std::tuple<std::size_t, std::string, Sighting, unsigned, LeafSurvey::Facts>;

  static constexpr unsigned kArrays = 1;
  static constexpr unsigned kObjects = 2;
  static constexpr unsigned kIrregular = 4;
  // The key of a list's items. No field has it.
  static inline const std::string kItem;

  struct Place {
    std::size_t parent = 0;
    std::string key{};
    Sighting first{};
    unsigned kinds = 0;
    LeafSurvey scalars = LeafSurvey();
    std::map<std::string, std::size_t, std::less<>> children{};
    std::uint64_t last_object = 0;  // The one that had it as a field.
    // Once it is laid out.
    Form form = Form::kJson;
    std::vector<std::size_t> fields{};
    std::size_t first_leaf = 0;
    std::size_t end_leaf = 0;
    std::uint8_t definition = 0;
    std::uint8_t repetition = 0;
  };

  static Form form_of(const Place& place) {
    if (place.kinds == 0) return Form::kScalar;
    if (place.scalars.types() != 0) return Form::kJson;
    if (place.kinds == kArrays) return Form::kList;
    const bool is_struct =
        place.kinds == kObjects && !place.children.empty() && place.children.size() <= kMostFields;
    return is_struct ? Form::kStruct : Form::kJson;
  }

  std::size_t child(std::size_t parent, std::string_view key, Sighting first) {
    auto& children = places_[parent].children;
    if (const auto found = children.find(key); found != children.end()) return found->second;
    if (places_.size() == most_) throw Shapeless();
    children.emplace(key, places_.size());
    places_.push_back({.parent = parent, .key = std::string(key), .first = first});
    return places_.size() - 1;
  }

  // It goes on below a place that has become JSON text, so that the number of places does not depend on the
  // order of the cells.
  void survey(std::size_t number, json::value value, int depth) {
    Place& place = places_[number];
    const std::string_view token = token_of(value);
    if (token != "[" && token != "{") {
      place.scalars.add(scalar_cell(value, token));
    } else if (depth == kDeepest) {
      place.kinds |= kIrregular;
    } else if (token == "[") {
      place.kinds |= kArrays;
      const std::size_t items = child(number, kItem, {group_, places_.size()});
      for (auto item : value.get_array()) survey(items, item.value(), depth + 1);
    } else {
      place.kinds |= kObjects;
      const std::uint64_t object = ++objects_;
      for (json::field field : value.get_object()) {
        const std::string_view key = field.unescaped_key();
        if (key.empty() || key.size() > kLongestKey) {
          place.kinds |= kIrregular;
          continue;
        }
        const std::size_t member = child(number, key, {group_, places_.size()});
        if (std::exchange(places_[member].last_object, object) == object) place.kinds |= kIrregular;
        survey(member, field.value(), depth + 1);
      }
    }
  }

  void write_list(const Place& place, json::array array, std::uint8_t repetition, LeafWriter& leaves) {
    const std::size_t items = place.children.begin()->second;
    const auto next = static_cast<std::uint8_t>(place.repetition + 1);
    for (auto item : array) write(items, item.value(), std::exchange(repetition, next), leaves);
    if (repetition != next)
      leaves.add_missing(place.first_leaf, place.end_leaf, repetition, place.definition);
  }

  void write_struct(const Place& place, json::object members, std::uint8_t repetition, LeafWriter& leaves) {
    const std::uint64_t object = ++objects_;
    for (json::field field : members) {
      const std::size_t member = place.children.find(field.unescaped_key().value())->second;
      places_[member].last_object = object;
      write(member, field.value(), repetition, leaves);
    }
    for (const std::size_t member : place.fields) {
      if (const Place& field = places_[member]; field.last_object != object)
        leaves.add_missing(field.first_leaf, field.end_leaf, repetition, place.definition);
    }
  }

  std::size_t most_;
  std::deque<Place> places_;  // The first is the column itself. Each comes after its parent.
  std::uint64_t group_ = 0;
  std::uint64_t objects_ = 0;
};

NestedColumn::NestedColumn(JsonParser& parser, std::size_t most_places)
    : parser_(parser), places_(std::make_unique<Places>(most_places)) {}

NestedColumn::~NestedColumn() = default;

void NestedColumn::survey(std::string_view json, std::uint64_t group) {
  if (places_->is_shapeless) return;
  try {
    places_->survey(parser_.state_->parse(json), group);
  } catch (const simdjson::simdjson_error&) {
    places_->is_shapeless = true;
  } catch (const Shapeless&) {
    places_->is_shapeless = true;
  }
}

void NestedColumn::lay_out(World& world, const std::string& name, Layout& layout) {
  try {
    places_->merge(world);
  } catch (const Shapeless&) {
    places_->is_shapeless = true;
  }
  places_->lay_out(0, {.path = {name}}, layout);
}

void NestedColumn::write(const TaggedCell& cell, LeafWriter& leaves) {
  if (!cell.type || places_->is_one_leaf()) return places_->write_cell(cell, leaves);
  places_->write(0, parser_.state_->parse(cell.bytes), 0, leaves);
}

}  // namespace rankfold::parquet::writing
