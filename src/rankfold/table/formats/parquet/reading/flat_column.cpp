// The columns that have one value for each row.
#include "rankfold/table/cell.h"
#include "rankfold/table/formats/parquet/reading/column_reader.h"

namespace rankfold::parquet::reading {
namespace {

class FlatColumn final : public ColumnReader {
 public:
  FlatColumn(const Leaf& leaf, Forms forms, Workspace& space) : space_(space), reader_(leaf, forms, space) {}

  void open(std::span<const ChunkPlace> chunks, std::uint64_t /*rows*/) override { reader_.open(chunks[0]); }
  void skip(std::uint64_t rows) override { reader_.skip(rows); }
  std::size_t ready() override {
    const std::size_t count = reader_.ready();
    expect(count > 0, kTooFewValues);
    return count;
  }
  std::size_t longest() const override { return reader_.longest(); }
  void read(std::size_t rows) override { entries_ = reader_.read(rows, space_.scratch); }

  CellDictionary fill(CellsAs form, CellColumn out, RowBatch& room, std::vector<BadRow>& bad) override {
    const Dictionary* const dictionary = reader_.make(entries_.values, form, out, room, bad_values_);
    if (!bad_values_.empty()) report(bad);
    if (entries_.definitions != nullptr) {
      const std::string_view missing = form == CellsAs::kTyped ? missing_cell(reader_.leaf().type) : "";
      spread(out, dictionary != nullptr ? dictionary->missing() : missing);
    }
    return dictionary != nullptr ? dictionary->identity() : CellDictionary();
  }

 private:
  // Moves the values from the first rows to their own, starting with the last.
  void spread(CellColumn out, const std::string_view& missing) const {
    const std::uint32_t* const levels = entries_.definitions;
    const std::uint32_t highest = reader_.leaf().definition;
    for (std::size_t row = entries_.count, value = entries_.values.count; row > value;) {
      const bool is_present = levels[--row] == highest;
      value -= is_present ? 1 : 0;
      const std::array<const std::string_view*, 2> choices{&missing, &out[value]};
      out[row] = *choices[is_present ? 1 : 0];
    }
  }

  void report(std::vector<BadRow>& bad) {
    std::vector<std::size_t> rows_of_values;
    for (std::size_t row = 0; row < entries_.count; ++row) {
      if (entries_.definitions == nullptr || entries_.definitions[row] == reader_.leaf().definition)
        rows_of_values.push_back(row);
    }
    for (const std::size_t value : std::exchange(bad_values_, {}))
      bad.push_back({rows_of_values[value], &reader_.leaf()});
  }

  Workspace& space_;
  LeafReader reader_;
  Entries entries_;
  std::vector<std::size_t> bad_values_;
};

// Each form is a dictionary of one entry.
class ConstantColumn final : public ColumnReader {
 public:
  explicit ConstantColumn(const std::optional<std::string>& text)
      : entries_{kIndex + text.value_or(""), kIndex + text.value_or(std::string(kMissingText))} {}

  void open(std::span<const ChunkPlace> /*chunks*/, std::uint64_t /*rows*/) override {}
  void skip(std::uint64_t /*rows*/) override {}
  std::size_t ready() override { return kMostEntries; }
  std::size_t longest() const override { return entries_[1].size(); }
  void read(std::size_t rows) override { rows_ = rows; }

  CellDictionary fill(CellsAs form, CellColumn out, RowBatch& /*room*/,
                      std::vector<BadRow>& /*bad*/) override {
    const std::size_t entry = form == CellsAs::kTyped ? 1 : 0;
    const std::string_view cell = std::string_view(entries_[entry]).substr(kIndex.size());
    for (std::size_t row = 0; row < rows_; ++row) out[row] = cell;
    return {ids_[entry], 1};
  }

 private:
  static inline const std::string kIndex = std::string(sizeof(std::uint32_t), '\0');

  std::array<std::string, 2> entries_;
  std::array<std::uint64_t, 2> ids_{new_dictionary_id(), new_dictionary_id()};
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ColumnReader> flat_column(const Leaf& leaf, Forms forms, Workspace& space) {
  return std::make_unique<FlatColumn>(leaf, forms, space);
}

std::unique_ptr<ColumnReader> constant_column(const std::optional<std::string>& text) {
  return std::make_unique<ConstantColumn>(text);
}

}  // namespace rankfold::parquet::reading
