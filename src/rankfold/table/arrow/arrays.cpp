#include "rankfold/table/arrow/arrays.h"

#include <cerrno>
#include <new>

namespace rankfold::arrow {
namespace {

// Each child has its own callback, since a consumer may move it away and keep it longer than its parent.
template <class Struct>
struct Children {
  std::vector<Owned<Struct>> owned;
  std::vector<Struct*> pointers;

  void give_to(Struct& parent) {
    for (Owned<Struct>& child : owned) pointers.push_back(child.get());
    parent.n_children = static_cast<std::int64_t>(pointers.size());
    parent.children = pointers.data();
  }
};

struct SchemaState {
  std::string format;
  std::string name;
  std::string metadata{};
  Children<ArrowSchema> children{};
};

struct ArrayState {
  std::shared_ptr<const Batches> table;
  std::vector<const void*> buffers{};
  Children<ArrowArray> children{};
};

struct StreamState {
  std::shared_ptr<const Batches> table;
  std::size_t next = 0;
};

// Its release callback deletes the state.
template <class Struct, class State>
Owned<Struct> owning(Struct exported, std::unique_ptr<State> state) {
  exported.private_data = state.release();
  exported.release = [](Struct* self) {
    delete static_cast<State*>(self->private_data);
    self->release = nullptr;
  };
  return Owned(&exported);
}

std::string extension_metadata(std::string_view extension) {
  std::string metadata;
  const auto put_number = [&](std::size_t number) {
    metadata.resize(metadata.size() + sizeof(std::int32_t));
    store(&metadata[metadata.size() - sizeof(std::int32_t)], static_cast<std::int32_t>(number));
  };
  put_number(2);
  for (const std::string_view text :
       std::initializer_list<std::string_view>{kExtensionKey, extension, "ARROW:extension:metadata", ""}) {
    put_number(text.size());
    metadata += text;
  }
  return metadata;
}

Owned<ArrowArray> export_array(const std::shared_ptr<const Batches>& table, const Field& field,
                               const Array& array) {
  // Some consumers take no null pointer for a buffer that is empty.
  alignas(64) static constexpr char kNothing = 0;
  auto state = std::make_unique<ArrayState>(ArrayState{table});
  if (field.format != "n") {
    state->buffers.push_back(array.nulls > 0 ? array.validity.data() : nullptr);
    if (array.offsets.size() > 0) state->buffers.push_back(array.offsets.data());
    if (!field.format.starts_with('+'))
      state->buffers.push_back(array.values.size() > 0 ? array.values.data() : &kNothing);
  }
  for (std::size_t i = 0; i < array.children.size(); ++i)
    state->children.owned.push_back(export_array(table, field.children[i], array.children[i]));
  ArrowArray exported{};
  exported.length = static_cast<std::int64_t>(array.length);
  exported.null_count = static_cast<std::int64_t>(array.nulls);
  exported.n_buffers = static_cast<std::int64_t>(state->buffers.size());
  exported.buffers = state->buffers.data();
  state->children.give_to(exported);
  return owning(exported, std::move(state));
}

// For a stream's callback, from which nothing may be thrown.
template <class F>
int error_code_of(ArrowArrayStream* stream, F f) {
  try {
    f(*static_cast<StreamState*>(stream->private_data));
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

void Bytes::grow(std::size_t count) {
  const std::size_t room = (2 * room_) + count + kPadding;
  char* const old = data_.release();
  char* const larger = static_cast<char*>(std::realloc(old, room));
  data_.reset(larger != nullptr ? larger : old);
  if (larger == nullptr) throw std::bad_alloc();
  room_ = room;
}

std::size_t Array::bytes() const {
  std::size_t total = validity.size() + offsets.size() + values.size();
  for (const Array& child : children) total += child.bytes();
  return total;
}

Owned<ArrowSchema> export_schema(const Field& field) {
  auto state = std::make_unique<SchemaState>(SchemaState{field.format, field.name});
  for (const Field& child : field.children) state->children.owned.push_back(export_schema(child));
  ArrowSchema exported{};
  exported.format = state->format.c_str();
  exported.name = state->name.c_str();
  exported.flags = ARROW_FLAG_NULLABLE;
  if (!field.extension.empty()) {
    state->metadata = extension_metadata(field.extension);
    exported.metadata = state->metadata.data();
  }
  state->children.give_to(exported);
  return owning(exported, std::move(state));
}

Owned<ArrowArray> export_batch(const std::shared_ptr<const Batches>& table, std::size_t batch) {
  return export_array(table, table->schema, table->batches[batch]);
}

Owned<ArrowArrayStream> export_stream(std::shared_ptr<const Batches> table) {
  ArrowArrayStream exported{};
  exported.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    return error_code_of(
        self, [out](StreamState& state) { *out = export_schema(state.table->schema).give_away(); });
  };
  exported.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    return error_code_of(self, [out](StreamState& state) {
      *out = state.next < state.table->batches.size() ? export_batch(state.table, state.next++).give_away()
                                                      : ArrowArray{};
    });
  };
  exported.get_last_error = [](ArrowArrayStream* /*self*/) { return "out of memory"; };
  return owning(exported, std::make_unique<StreamState>(StreamState{std::move(table)}));
}

}  // namespace rankfold::arrow
