#include "rankfold/table/arrow/batch_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace rankfold::arrow {
namespace {

using parquet::writing::take_value;
using LeafKind = parquet::writing::LeafType::Kind;

std::string arrow_format(LeafKind kind, const parquet::SchemaNode& node) {
  switch (kind) {
    case LeafKind::kBoolean:
      return "b";
    case LeafKind::kSigned:
      return "l";
    case LeafKind::kUnsigned:
      return "L";
    case LeafKind::kDecimal:
    case LeafKind::kWideDecimal:
      return fmt::format("d:{},{}", node.precision, node.scale);
    case LeafKind::kFloat:
      return "f";
    case LeafKind::kDouble:
      return "g";
    case LeafKind::kDate:
      return "tdD";
    case LeafKind::kMicroseconds:
      return "tsu:UTC";
    case LeafKind::kNanoseconds:
      return "tsn:UTC";
    case LeafKind::kBinary:
      return "z";
    default:
      return "u";
  }
}

std::int32_t narrow_offset(std::size_t offset) {
  if (offset > std::numeric_limits<std::int32_t>::max()) [[unlikely]]
    throw Error(
        "some rows of over 1 GiB are too long for a batch of Arrow. Write the table to a file instead.");
  return static_cast<std::int32_t>(offset);
}

}  // namespace

BatchBuilder::BatchBuilder(PagePool& pool, parquet::writing::TableColumns& columns,
                           parquet::writing::Layout layout)
    : columns_(columns),
      layout_(std::move(layout)),
      store_(pool, layout_.leaves.size()),
      leaves_(layout_.leaves, store_) {
  std::size_t node = 0;
  std::size_t leaf = 0;
  schema_ = field_of(node, leaf);
  schema_.name.clear();
  for (std::size_t i = 0; i < schema_.children.size(); ++i)
    schema_.children[i].has_missing = columns.has_missing(i);
  begin_batch();
}

// Moves both positions past the field.
Field BatchBuilder::field_of(std::size_t& node, std::size_t& leaf) const {
  const parquet::SchemaNode& own = layout_.nodes[node++];
  Field field{.name = own.name};
  if (own.__isset.physical) {
    const parquet::writing::LeafType type = layout_.leaves[leaf++].type;
    field.format = arrow_format(type.kind, own);
    field.scale = type.scale;
    if (type.kind == LeafKind::kJson) field.extension = kJsonExtension;
    return field;
  }
  if (own.__isset.meaning) {
    field.format = "+l";
    ++node;  // Parquet has a node for the repetition, between a list and its item.
  }
  for (std::int32_t i = 0; i < own.children; ++i) field.children.push_back(field_of(node, leaf));
  return field;
}

void BatchBuilder::begin_batch() {
  batch_ = {};
  paths_.clear();
  batch_.children.resize(schema_.children.size());
  for (std::size_t i = 0; i < schema_.children.size(); ++i)
    begin_array(schema_.children[i], {{&batch_.children[i]}});
}

// `path` ends with the field's own array.
void BatchBuilder::begin_array(const Field& field, Path path) {
  const Level own = path.back();
  const bool is_list = field.format == "+l";
  if (is_list || field.format == "u" || field.format == "z") own.array->offsets.push(std::int32_t{0});
  if (field.children.empty()) return paths_.push_back(std::move(path));
  Level below = own;
  below.list = nullptr;
  ++below.valid_from;
  if (is_list) {
    below.list = own.array;
    ++below.most_repetition;
    below.least_definition = below.valid_from++;
  }
  own.array->children.resize(field.children.size());
  for (std::size_t i = 0; i < field.children.size(); ++i) {
    below.array = &own.array->children[i];
    path.push_back(below);
    begin_array(field.children[i], std::exchange(path, {}));
  }
}

// add_value(array, is_valid, at) comes before each slot of the leaf is added, and moves `at` past its value.
template <class AddValue>
void BatchBuilder::walk(const Path& path, std::string_view entries, AddValue add_value) {
  for (const char *at = entries.data(), *const end = at + entries.size(); at != end;) {
    const auto levels = load<std::uint8_t>(at++);
    const std::uint8_t definition = parquet::writing::definition_in(levels);
    for (const Level& level : path) {
      if (parquet::writing::repetition_in(levels) > level.most_repetition ||
          definition < level.least_definition)
        continue;
      Array& array = *level.array;
      const bool is_valid = definition >= level.valid_from;
      if (&level == &path.back()) {
        add_value(array, is_valid, at);
      } else if (array.offsets.size() > 0) {
        array.offsets.push(array.offsets.at<std::int32_t>(array.length));
      }
      array.add_slot(is_valid);
      if (level.list != nullptr) level.list->offsets.set_last(narrow_offset(array.length));
    }
  }
}

void BatchBuilder::add_entries(const parquet::writing::Leaf& leaf, std::string_view entries) {
  const Path& path = paths_[leaf.number];
  const auto numbers = [&]<class T>(T /*zero*/) {
    walk(path, entries, [](Array& array, bool is_valid, const char*& at) {
      array.values.push(static_cast<T>(is_valid ? take_value<std::int64_t>(at) : 0));
    });
  };
  switch (leaf.type.kind) {
    case LeafKind::kBoolean:
      return walk(path, entries, [](Array& array, bool is_valid, const char*& at) {
        array.values.push_bit(array.length, is_valid && take_value<std::int64_t>(at) != 0);
      });
    case LeafKind::kFloat:
    case LeafKind::kDate:
      return numbers(std::int32_t{});
    case LeafKind::kDecimal:
      return numbers(__int128_t{});
    case LeafKind::kWideDecimal:
      return walk(path, entries, [](Array& array, bool is_valid, const char*& at) {
        char* const out = array.values.extend(sizeof(Uint128));
        store(out, Uint128{});
        if (is_valid) std::ranges::reverse_copy(take_value<std::string_view>(at), out);
      });
    default:
      if (!leaf.type.is_bytes()) return numbers(std::int64_t{});
      return walk(path, entries, [](Array& array, bool is_valid, const char*& at) {
        if (is_valid) array.values.append(take_value<std::string_view>(at));
        array.offsets.push(narrow_offset(array.values.size()));
      });
  }
}

void BatchBuilder::add(std::string_view block) {
  batch_.length += columns_.write(block, leaves_);
  for (const parquet::writing::Leaf& leaf : layout_.leaves) {
    store_.read(leaf.number, [&](std::string_view entries) {
      add_entries(leaf, entries);
      return true;
    });
  }
  store_.clear();
}

Array BatchBuilder::take() {
  Array batch = std::move(batch_);
  begin_batch();
  return batch;
}

}  // namespace rankfold::arrow
