// A stored record is its ordered part and its TrailingNotes. A stored pair has the ordered part of its key as
// the key, and as fields its value, stored likewise, and then the TrailingNotes of its key.
#include "binding/datasets/steps.h"

#include <optional>

#include "binding/datasets/folds.h"
#include "binding/datasets/groups.h"
#include "rankfold/shuffle/limit.h"
#include "rankfold/shuffle/sort/group_top.h"

namespace rankfold::python {
namespace {

void store_record(RecordStore& store, std::string_view key, Encoding record) {
  store.add(Verbatim{key}, Verbatim{record.ordered}, TrailingNotes{record.notes});
}

void store_pair(RecordStore& store, Encoding key, Encoding value) {
  store.add(Verbatim{key.ordered}, Verbatim{value.ordered}, TrailingNotes{value.notes},
            TrailingNotes{key.notes});
}

Flow stored_records(Job& job, std::shared_ptr<Step> step, bool has_positions) {
  return Flow::of_step<Record>(job, std::move(step), [has_positions](const Record& record, Receiver& next) {
    next.take(decode_stored(stored_fields(record.value, has_positions)).ptr());
  });
}

void feed_pairs(const Flow& pairs, Step& step, RecordStore& store, const char* name, ValueEncoder values,
                Direction direction = Direction::kAscending) {
  pairs.feed(step, [&store, name, keys = pairs.encoder(Purpose::kKey, direction),
                    values = std::move(values)](PyObject* record) mutable {
    const Fields<2> pair(record, name);
    const Encoding key = keys(pair[0]);
    store_pair(store, key, values(pair[1]));
  });
}

void feed_cache(const Flow& records, CacheStep& step) {
  records.feed(step, [&store = step.store(), values = records.encoder(Purpose::kValue)](
                         PyObject* record) mutable { store_record(store, {}, values(record)); });
}

std::shared_ptr<SortStep> make_sort(const Flow& records, std::uint64_t count) {
  return std::make_shared<SortStep>(records.context(),
                                    count == kAll ? "sort_by" : "top " + std::to_string(count), count);
}

std::shared_ptr<SortStep> sort_of_pairs(const Flow& pairs, const char* name, Direction direction,
                                        std::uint64_t count) {
  auto step = make_sort(pairs, count);
  feed_pairs(pairs, *step, step->store(), name, pairs.encoder_for_sort(), direction);
  return step;
}

// The first `count` of records that have no order, by their own encodings.
Flow sorted_whole(const Flow& records, std::uint64_t count) {
  auto step = make_sort(records, count);
  records.feed(*step, [&store = step->store(), values = records.encoder_for_sort()](
                          PyObject* record) mutable { store_record(store, {}, values(record)); });
  return stored_records(records.job(), std::move(step), false);
}

// Makes a record of each Match.
struct MatchReader {
  bool keeps_right;
  bool left_has_positions;
  bool right_has_positions;

  void operator()(const Match& match, Receiver& next) const {
    std::string_view key_notes;
    const auto value = [&](std::string_view stored, bool has_position) -> py::object {
      if (stored.data() == nullptr) return py::none();
      stored = stored_fields(stored, has_position);
      key_notes = TrailingNotes::take(stored);
      return decode_stored(stored);
    };
    // The left side comes last, so that the key has its type if it has a record.
    py::object right = keeps_right ? value(match.right, right_has_positions) : py::object();
    py::object left = value(match.left.value, left_has_positions);
    py::object key = decode_value({match.left.key, key_notes});
    next.take((keeps_right ? tuple_of(std::move(key), std::move(left), std::move(right))
                           : tuple_of(std::move(key), std::move(left)))
                  .ptr());
  }
};

}  // namespace

Flow sort_by(const Flow& records, const py::object& key, Direction direction, std::uint64_t count) {
  auto step = make_sort(records, count);
  std::optional<UserFunction> key_of;
  if (!key.is_none()) key_of.emplace(records.context().world, key);
  records.feed(*step, [&store = step->store(), key_of, keys = records.encoder(Purpose::kKey, direction),
                       values = records.encoder_for_sort()](PyObject* record) mutable {
    const Encoding encoded = keys(key_of ? (*key_of)(record).ptr() : record);
    store_record(store, encoded.ordered, values(record));
  });
  return stored_records(records.job(), std::move(step), records.is_ordered());
}

Flow sort_by_key(const Flow& pairs, Direction direction, std::uint64_t count) {
  return Flow::of_step<Record>(
      pairs.job(), sort_of_pairs(pairs, "sort_by_key", direction, count),
      [direction, has_positions = pairs.is_ordered()](const Record& record, Receiver& next) {
        std::string_view value = stored_fields(record.value, has_positions);
        py::object key = decode_value({record.key, TrailingNotes::take(value)}, direction);
        next.take(tuple_of(std::move(key), decode_stored(value)).ptr());
      });
}

Flow values_by_key(const Flow& pairs, Direction direction, std::uint64_t count) {
  return Flow::of_step<Record>(pairs.job(), sort_of_pairs(pairs, "values_by_key", direction, count),
                               [has_positions = pairs.is_ordered()](const Record& record, Receiver& next) {
                                 next.take(decode_stored(value_of_pair(record.value, has_positions)).ptr());
                               });
}

Flow in_order(const Flow& records) { return records.is_ordered() ? records : sorted_whole(records, kAll); }

Flow first(const Flow& records, std::uint64_t count) {
  if (!records.is_ordered()) return sorted_whole(records, count);
  auto step = std::make_shared<LimitStep>(records.context(), count);
  records.feed(*step, [&limit = *step, values = records.encoder(Purpose::kValue)](PyObject* record) mutable {
    if (limit.admits()) store_record(limit.store(), {}, values(record));
  });
  return stored_records(records.job(), std::move(step), false);
}

// The whole triple is stored after its key, and the key's size comes last.
Flow top_of_each_group(const Flow& triples, Direction direction, std::uint64_t count) {
  auto step = std::make_shared<GroupTopStep>(triples.context(), count);
  triples.feed(*step, [&store = step->arrivals(), groups = triples.encoder(Purpose::kKey),
                       keys = triples.encoder(Purpose::kKey, direction),
                       values = triples.encoder_for_sort()](PyObject* record) mutable {
    const Fields<3> triple(record, "top_of_each_group");
    const Verbatim group{groups(triple[0]).ordered};
    const Verbatim key{keys(triple[1]).ordered};
    const Encoding whole = values(record);
    std::array<char, sizeof(std::uint32_t)> key_size{};
    rankfold::store(key_size.data(), static_cast<std::uint32_t>(key.bytes.size()));
    store.add_ranked(group, key, Verbatim{whole.ordered}, TrailingNotes{whole.notes},
                     Verbatim{{key_size.data(), key_size.size()}});
  });
  return Flow::of_step<Record>(triples.job(), std::move(step),
                               [has_positions = triples.is_ordered()](const Record& record, Receiver& next) {
                                 std::string_view value = record.value;
                                 value.remove_suffix(sizeof(std::uint32_t));
                                 value.remove_prefix(load<std::uint32_t>(value.data() + value.size()));
                                 next.take(decode_stored(stored_fields(value, has_positions)).ptr());
                               });
}

Flow group_by_key(const Flow& pairs) {
  auto step = std::make_shared<GroupStep>(pairs.context(), "group_by_key");
  feed_pairs(pairs, *step, step->store(), "group_by_key", pairs.encoder_for_sort());
  return Flow::of_step<SortedCursor*>(
      pairs.job(), std::move(step),
      [&context = pairs.context(), has_positions = pairs.is_ordered()](SortedCursor* cursor, Receiver& next) {
        pass_groups(context, *cursor, has_positions, next);
      });
}

Flow concat(const Flow& before, const Flow& after) {
  auto step =
      std::make_shared<CacheStep>(before.context(), "concat", before.is_ordered() && after.is_ordered());
  feed_cache(before, *step);
  feed_cache(after, *step);
  return stored_records(before.job(), std::move(step), false);
}

const char* name_of(JoinKind kind) {
  switch (kind) {
    case JoinKind::kLeft:
      return "left_join";
    case JoinKind::kOuter:
      return "outer_join";
    case JoinKind::kSemi:
      return "semi_join";
    case JoinKind::kAnti:
      return "anti_join";
    default:
      return "join";
  }
}

Flow join(const Flow& left, const Flow& right, JoinKind kind, JoinOrder order) {
  const char* const name = name_of(kind);
  auto step = std::make_shared<JoinStep>(left.context(), name, kind, order);
  const auto feed = [&](const Flow& side, RecordStore& store) {
    feed_pairs(side, *step, store, name,
               order == JoinOrder::kByKey ? side.encoder_for_sort() : side.encoder(Purpose::kValue));
  };
  const bool keeps_right = kind != JoinKind::kSemi && kind != JoinKind::kAnti;
  if (keeps_right) {
    feed(right, step->right());
  } else {
    distinct_keys(right).feed(*step, [&store = step->right(), keys = right.encoder(Purpose::kKey)](
                                         PyObject* key) mutable { store.add(Verbatim{keys(key).ordered}); });
  }
  feed(left, step->left());
  return Flow::of_step<Match>(left.job(), std::move(step),
                              MatchReader{keeps_right, left.is_ordered(), right.is_ordered()});
}

Flow cache(const Flow& records) {
  auto step = std::make_shared<CacheStep>(records.context(), "cache", records.is_ordered());
  feed_cache(records, *step);
  records.job().plan().run_now(step);
  return stored_records(records.job(), std::move(step), false);
}

py::list collect(const Flow& records) {
  auto step = std::make_shared<CacheStep>(records.context(), "collect");
  feed_cache(in_order(records), *step);
  records.job().plan().run_now(step);
  py::list all;
  if (records.job().is_planning()) return all;
  const std::string bytes = step->collect();
  Pulse pulse(records.context().world);
  framing::for_each({bytes.data(), bytes.size() - kPadding},
                    [&](const Record& record, std::string_view /*framed*/) {
                      pulse.beat();
                      all.append(decode_stored(record.value));
                    });
  return all;
}

}  // namespace rankfold::python
