// Puts a join's matches into the order of its left side, by sorting them.
#include <optional>
#include <tuple>
#include <vector>

#include "rankfold/shuffle/join/join.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {
namespace {

using MaybeBytes = std::optional<std::string_view>;

MaybeBytes unless_null(std::string_view value) {
  return value.data() != nullptr ? MaybeBytes(value) : std::nullopt;
}

// A value begins with its position if it has one, so its bytes give its order.
class MatchStorer final : public Feeder {
 public:
  explicit MatchStorer(RecordStore& store) : store_(store) {}

  void consume(const void* items, std::size_t count) override {
    for (const Match& match : std::span(static_cast<const Match*>(items), count)) {
      const MaybeBytes left = unless_null(match.left.value);
      const MaybeBytes right = unless_null(match.right);
      bytes_.resize(std::max(bytes_.size(), encoded_bound(match.left.key, left, right)));
      const char* const end = encode<Form::kValue>(bytes_.data(), match.left.key, left, right);
      store_.add(std::tuple(!left, left ? RecordStore::position_in(*left) : "", match.right),
                 std::string_view(bytes_.data(), end));
    }
  }
  void end_segment() override {}

 private:
  RecordStore& store_;
  std::string bytes_;
};

class InLeftOrder final : public JoinStep::Strategy {
 public:
  InLeftOrder(Context& context, std::unique_ptr<JoinStep::Strategy> inner)
      : context_(context), inner_(std::move(inner)) {}

  bool sorts_left() const override { return inner_->sorts_left(); }
  void open_left() override { inner_->open_left(); }
  void close_left() override { inner_->close_left(); }

  void produce(Outlet& outlet) override {
    RecordStore store(context_.pool);
    store.reset_for_sorting(context_.world);
    Step storing(context_, "");
    storing.inputs().push_back({nullptr, std::make_unique<MatchStorer>(store), ""});
    Outlet unordered(context_, {{&storing, 0}});
    std::exchange(inner_, nullptr)->produce(unordered);

    SortedReader reader(context_.world, context_.pool);
    SortedBuckets(context_, store, SortedBuckets::Ties::kMaySplit)
        .for_each(outlet, [&](std::size_t /*bucket*/, std::unique_ptr<Spool> records, bool /*is_uniform*/) {
          reader.start(std::move(records));
          for (std::span<const Record> batch = reader.next(); !batch.empty(); batch = reader.next())
            give_out(batch, outlet);
        });
  }

 private:
  void give_out(std::span<const Record> records, Outlet& outlet) {
    matches_.clear();
    for (const Record& record : records) {
      Decoder in(record.value);
      const auto [key, left, right] =
          decode<Form::kValue, std::tuple<std::string_view, MaybeBytes, MaybeBytes>>(in);
      matches_.push_back({{key, left.value_or(std::string_view())}, right.value_or(std::string_view())});
    }
    outlet.emit(std::span(matches_));
  }

  Context& context_;
  std::unique_ptr<JoinStep::Strategy> inner_;
  std::vector<Match> matches_;
};

}  // namespace

std::unique_ptr<JoinStep::Strategy> in_left_order(JoinStep::Sides& sides,
                                                  std::unique_ptr<JoinStep::Strategy> inner) {
  return std::make_unique<InLeftOrder>(sides.context, std::move(inner));
}

}  // namespace rankfold
