// Adds computed columns to a JSON record, and leaves the rest of it as it is written.
#include <algorithm>

#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"

namespace rankfold::expression {
namespace {

// Its operands are the record, and then each member's JSON text.
class ExtendedRecord final : public Node {
 public:
  ExtendedRecord(Operands from, std::vector<std::string> names)
      : Node(CellType::kNested, Holds::kCells, std::move(from)),
        names_(std::move(names)),
        old_(names_.size()) {
    for (const std::string& name : names_) {
      std::string& key = keys_.emplace_back(json_string_bound(name), '\0');
      key.resize(static_cast<std::size_t>(put_json_string(key.data(), name) - key.data()));
    }
  }

  void explain(Frame& frame, std::size_t row) override { extended(row, *frame.batch); }

 private:
  // A key that is spelled as the name comes before one that differs in case. Throws BadRecord for a bad
  // escape.
  void find_old_values(std::string_view record) {
    std::ranges::fill(old_, std::string_view());
    replaced_.clear();
    for_each_json_member(record, [&](std::string_view quoted, std::string_view value) {
      if (unescaped_.size() < quoted.size()) unescaped_.resize(quoted.size());
      const std::string_view key = json_string_value(quoted, unescaped_.data());
      auto name = std::ranges::find(names_, key);
      const bool is_exact = name != names_.end();
      if (!is_exact)
        name =
            std::ranges::find_if(names_, [&](std::string_view own) { return equal_ignoring_case(own, key); });
      if (name == names_.end()) return;
      const auto member = static_cast<std::size_t>(name - names_.begin());
      if (!is_exact && old_[member].data() != nullptr) return;
      std::erase(replaced_, member);
      replaced_.push_back(member);
      old_[member] = value;
    });
  }

  std::string_view value_at(std::size_t member, std::size_t row) const {
    const Values& json = operand(member + 1);
    return json.states[row] == kNull || json.at<std::string_view>(row).empty()
               ? "null"
               : json.at<std::string_view>(row);
  }

  std::string_view extended(std::size_t row, RowBatch& batch) {
    const std::string_view record = trim(operand(0).at<std::string_view>(row));
    find_old_values(record);
    std::size_t bound = record.size();
    for (std::size_t member = 0; member < keys_.size(); ++member)
      bound += keys_[member].size() + value_at(member, row).size() + 2;
    char* const start = batch.allocate(bound);
    char* out = start;
    const char* copied = record.data();
    for (const std::size_t member : replaced_) {
      out = copy_bytes(copy_bytes(out, {copied, old_[member].data()}), value_at(member, row));
      copied = old_[member].data() + old_[member].size();
    }
    out = copy_bytes(out, {copied, &record.back()});
    bool is_empty = trim(record.substr(1, record.size() - 2)).empty();
    for (std::size_t member = 0; member < keys_.size(); ++member) {
      if (old_[member].data() != nullptr) continue;
      if (!std::exchange(is_empty, false)) out = store(out, ',');
      out = copy_bytes(store(copy_bytes(out, keys_[member]), ':'), value_at(member, row));
    }
    return {start, store(out, '}')};
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    Writer out(values, rows);
    for (const std::size_t row : rows) {
      if (values.states[row] >= kFirstFailure) continue;
      values.states[row] = kValue;
      try {
        out.put(row, extended(row, *frame.batch));
      } catch (const BadRecord&) {
        values.set_gap(row, id);
      }
    }
  }

  std::vector<std::string> names_;
  std::vector<std::string> keys_;  // In quotes.
  // For the record at hand: each member's old value, and those that have one, in the record's order.
  std::vector<std::string_view> old_;
  std::vector<std::size_t> replaced_;
  std::string unescaped_;
};

}  // namespace

Node* with_members(Nodes& nodes, Node* record, const std::vector<std::pair<std::string, Node*>>& members) {
  Operands from{record};
  std::vector<std::string> names;
  for (const auto& [name, value] : members) {
    names.push_back(name);
    from.push_back(as_cells(nodes, value, CellType::kNested));
  }
  return nodes.make<ExtendedRecord>(std::move(from), std::move(names));
}

}  // namespace rankfold::expression
