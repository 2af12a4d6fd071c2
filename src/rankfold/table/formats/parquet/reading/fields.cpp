#include "rankfold/table/formats/parquet/reading/fields.h"

#include <fmt/core.h>

#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/base/memory.h"
#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/formats/parquet/pages/damage.h"
#include "rankfold/text/utf8.h"

namespace rankfold::parquet::reading {
namespace {

constexpr int kDeepestSchema = 200;

std::int32_t old_meaning_of(const SchemaNode& node) {
  return node.__isset.old_meaning ? code_of(node.old_meaning) : -1;
}

std::size_t width_of(const SchemaNode& node) {
  switch (code_of(node.physical)) {
    case Physical::BOOLEAN:
    case Physical::INT32:
    case Physical::FLOAT:
      return 4;
    case Physical::INT64:
    case Physical::DOUBLE:
      return 8;
    case Physical::INT96:
      return 12;
    case Physical::BYTES:
      return 0;
    case Physical::FIXED_BYTES:
      expect(node.fixed_length > 0, "a column of fixed length has no length");
      return static_cast<std::size_t>(node.fixed_length);
    default:
      throw Damage("a column has an unknown type");
  }
}

// 0 for a unit that is not known.
std::int64_t ticks_of(const TimeUnit& unit) {
  if (unit.__isset.millis) return 1'000;
  if (unit.__isset.micros) return 1'000'000;
  return unit.__isset.nanos ? 1'000'000'000 : 0;
}

// Sets the sense of a leaf that is stored as integers.
void find_integer_sense(const SchemaNode& node, Leaf& leaf) {
  const Meaning& meaning = node.meaning;
  const std::int32_t old = old_meaning_of(node);
  const auto set_time = [&](Sense sense, std::int64_t ticks) {
    leaf.sense = ticks > 0 ? sense : Sense::kSigned;
    leaf.ticks_per_second = ticks;
  };
  if (meaning.__isset.timestamp) return set_time(Sense::kTimestamp, ticks_of(meaning.timestamp.unit));
  if (meaning.__isset.time_of_day) return set_time(Sense::kTimeOfDay, ticks_of(meaning.time_of_day.unit));
  if (old == OldMeaning::TIMESTAMP_MILLIS || old == OldMeaning::TIMESTAMP_MICROS)
    return set_time(Sense::kTimestamp, old == OldMeaning::TIMESTAMP_MILLIS ? 1'000 : 1'000'000);
  if (old == OldMeaning::TIME_MILLIS || old == OldMeaning::TIME_MICROS)
    return set_time(Sense::kTimeOfDay, old == OldMeaning::TIME_MILLIS ? 1'000 : 1'000'000);
  const bool is_unsigned = meaning.__isset.integer ? !meaning.integer.is_signed
                                                   : old >= OldMeaning::UINT_8 && old <= OldMeaning::UINT_64;
  const bool is_date = (meaning.__isset.date || old == OldMeaning::DATE) && leaf.width == 4;
  leaf.sense = is_date ? Sense::kDate : (is_unsigned ? Sense::kUnsigned : Sense::kSigned);
}

Sense sense_of_bytes(const SchemaNode& node, std::size_t width) {
  const auto& is = node.meaning.__isset;
  const std::int32_t old = old_meaning_of(node);
  if (is.text || is.enumeration || old == OldMeaning::UTF8 || old == OldMeaning::ENUM) return Sense::kText;
  if (is.json || old == OldMeaning::JSON) return Sense::kJson;
  if (is.uuid && width == 16) return Sense::kUuid;
  if (is.half_float && width == 2) return Sense::kHalfFloat;
  return old == OldMeaning::INTERVAL && width == 12 ? Sense::kInterval : Sense::kBinary;
}

CellType type_of(Sense sense) {
  switch (sense) {
    case Sense::kBoolean:
      return CellType::kBoolean;
    case Sense::kSigned:
    case Sense::kUnsigned:
      return CellType::kInteger;
    case Sense::kFloat:
    case Sense::kHalfFloat:
      return CellType::kDouble;
    case Sense::kDecimal:
      return CellType::kDecimal;
    case Sense::kDate:
      return CellType::kDate;
    case Sense::kTimestamp:
    case Sense::kJulianTimestamp:
      return CellType::kTime;
    case Sense::kJson:
      return CellType::kNested;
    case Sense::kBinary:
      return CellType::kBinary;
    default:
      return CellType::kText;
  }
}

// A meaning that is not known, or does not suit the stored type, is ignored.
Leaf leaf_of(const SchemaNode& node) {
  Leaf leaf{.physical = code_of(node.physical), .width = width_of(node)};
  if (leaf.physical == Physical::BOOLEAN) {
    leaf.sense = Sense::kBoolean;
  } else if (leaf.physical == Physical::FLOAT || leaf.physical == Physical::DOUBLE) {
    leaf.sense = Sense::kFloat;
  } else if (leaf.physical == Physical::INT96) {
    leaf.sense = Sense::kJulianTimestamp;
  } else if (node.meaning.__isset.decimal || old_meaning_of(node) == OldMeaning::DECIMAL) {
    const std::int32_t scale = node.meaning.__isset.decimal ? node.meaning.decimal.scale : node.scale;
    expect(std::in_range<std::uint8_t>(scale), "a decimal's scale is not from 0 to 255");
    leaf.sense = Sense::kDecimal;
    leaf.scale = static_cast<std::uint8_t>(scale);
  } else if (leaf.physical == Physical::INT32 || leaf.physical == Physical::INT64) {
    find_integer_sense(node, leaf);
  } else {
    leaf.sense = sense_of_bytes(node, leaf.width);
  }
  leaf.type = type_of(leaf.sense);
  return leaf;
}

class TreeReader {
 public:
  TreeReader(std::span<const SchemaNode> nodes, const std::string& path, const Memory& memory)
      : nodes_(nodes), path_(path), memory_(memory) {}

  Fields read() && {
    for (Shape& shape : members_of(take(), {})) add_columns(std::move(shape), "");
    expect(nodes_.empty(), "the schema has nodes outside its tree");
    return std::move(fields_);
  }

 private:
  struct Levels {
    std::uint32_t definition = 0;
    std::uint32_t repetition = 0;
    int depth = 0;

    Levels of_items() const { return {definition + 1, repetition + 1, depth + 1}; }
  };

  static bool is_leaf(const SchemaNode& node) { return node.children <= 0 && node.__isset.physical; }
  static bool is_repeated(const SchemaNode& node) { return code_of(node.repetition) == Repetition::REPEATED; }

  const SchemaNode& peek() const {
    expect(!nodes_.empty(), "the schema ends too soon");
    return nodes_.front();
  }
  const SchemaNode& take() {
    const SchemaNode& node = peek();
    nodes_ = nodes_.subspan(1);
    expect(find_invalid_utf8(node.name) == std::string::npos, "a column's name is not UTF-8");
    return node;
  }

  // Those without leaves are left out, since nothing is stored of them.
  std::vector<Shape> members_of(const SchemaNode& node, Levels levels) {
    std::vector<Shape> members;
    for (std::int32_t i = 0; i < node.children; ++i) {
      if (Shape member = take_shape(levels); member.first_leaf < member.end_leaf)
        members.push_back(std::move(member));
    }
    return members;
  }

  Shape take_shape(Levels levels) {
    const SchemaNode& node = take();
    const std::int32_t repetition = code_of(node.repetition);
    expect(repetition >= Repetition::REQUIRED && repetition <= Repetition::REPEATED,
           "a column is neither required, optional nor repeated");
    if (++levels.depth > kDeepestSchema) {
      throw Error(fmt::format("{}: its schema is more than {} levels deep. Write the table flatter.", path_,
                              kDeepestSchema));
    }
    if (repetition == Repetition::OPTIONAL) ++levels.definition;
    if (!is_repeated(node)) return shape_of(node, levels);
    Shape list = start(Shape::Kind::kList, node, levels);
    list.children.push_back(shape_of(node, levels.of_items()));
    return finish(std::move(list));
  }

  // Of one occurrence of `node`, whose own levels these are.
  Shape shape_of(const SchemaNode& node, Levels levels) {
    Shape shape = start(Shape::Kind::kLeaf, node, levels);
    const std::int32_t old = old_meaning_of(node);
    const bool is_map =
        node.meaning.__isset.mapping || old == OldMeaning::MAP || old == OldMeaning::MAP_KEY_VALUE;
    const bool is_list = node.meaning.__isset.sequence || old == OldMeaning::LIST;
    if (is_leaf(node)) {
      Leaf& leaf = fields_.leaves.emplace_back(leaf_of(node));
      leaf.definition = levels.definition;
      leaf.repetition = levels.repetition;
    } else if ((is_map || is_list) && node.children == 1 && is_repeated(peek())) {
      shape.kind = is_map ? Shape::Kind::kMap : Shape::Kind::kList;
      take_items(shape, levels.of_items());
    } else {
      shape.kind = Shape::Kind::kStruct;
      shape.children = members_of(node, levels);
    }
    return finish(std::move(shape));
  }

  // The repeated node usually only wraps the item. In old files it may be the item, which the format's rules
  // tell by its name and its members.
  void take_items(Shape& shape, Levels levels) {
    const SchemaNode& repeated = take();
    const bool wraps = shape.kind == Shape::Kind::kMap
                           ? repeated.children == 1 || repeated.children == 2
                           : repeated.children == 1 && !is_repeated(peek()) && repeated.name != "array" &&
                                 repeated.name != shape.name + "_tuple";
    expect(levels.depth <= kDeepestSchema, "its lists nest without end");
    if (wraps) {
      shape.children = members_of(repeated, levels);
    } else {
      shape.children.push_back(shape_of(repeated, levels));
    }
    shape.kind = shape.children.size() == 2 ? Shape::Kind::kMap : Shape::Kind::kList;
  }

  Shape start(Shape::Kind kind, const SchemaNode& node, Levels levels) const {
    return {.kind = kind,
            .name = node.name,
            .definition = levels.definition,
            .repetition = levels.repetition + 1,
            .first_leaf = fields_.leaves.size()};
  }
  Shape finish(Shape shape) const {
    shape.end_leaf = fields_.leaves.size();
    return shape;
  }

  void add_columns(Shape shape, const std::string& prefix) {
    shape.name.insert(0, prefix);
    name_bytes_ += shape.name.size();
    if (name_bytes_ > memory_.largest_whole())
      memory_.require(name_bytes_, path_ + ": the names of its columns");
    if (shape.kind != Shape::Kind::kStruct) return fields_.columns.push_back(std::move(shape));
    for (Shape& member : shape.children) add_columns(std::move(member), shape.name + '.');
  }

  std::span<const SchemaNode> nodes_;
  const std::string& path_;
  const Memory& memory_;
  Fields fields_;
  std::size_t name_bytes_ = 0;
};

}  // namespace

void Leaf::read_as_text() {
  if (sense == Sense::kBinary || sense == Sense::kJson) sense = Sense::kText;
  if (sense == Sense::kText || type == CellType::kDate || type == CellType::kTime) type = CellType::kText;
}

Fields fields_of(std::span<const SchemaNode> schema, const std::string& path, const Memory& memory) {
  return TreeReader(schema, path, memory).read();
}

}  // namespace rankfold::parquet::reading
