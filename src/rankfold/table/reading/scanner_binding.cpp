// How a scanner is set up for one file: which field or node gives each cell of a row.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/program.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/json_numbers.h"
#include "rankfold/table/reading/scanner.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

// The type in which a job gets a column of `type`.
CellType type_for(CellForm form, CellType type) {
  if (form.kind == CellForm::Kind::kTyped) return form.type;
  return form.kind == CellForm::Kind::kNumber && holds_numbers(type) ? type : CellType::kText;
}

std::string_view missing_for(CellForm form) {
  return form.kind == CellForm::Kind::kTyped ? missing_cell(form.type) : "";
}

}  // namespace

void TableScanner::bind(const std::string& path) {
  if (!layout_.has_any_column) {
    std::vector<std::string> names = layout_.names;
    std::ranges::move(query_.let_names(), std::back_inserter(names));
    query_.types.require_in(path, names);
  }
  stated_ = query_.types.of(layout_.names);
  const bool is_log = layout_.format == TableFormat::kAccessLog;
  program_ = std::make_unique<expression::Program>(
      ValueReader{.times = &query_.times, .has_usual_marks = query_.options.na.empty()},
      expression::InputTable{
          .path = path,
          .title = is_log ? path + " (an access log, unless --format says otherwise)" : path,
          .names = layout_.names,
          .has_any_column = layout_.has_any_column,
          .describe = [this](std::size_t field, const std::string& name) { return describe(field, name); },
          .stated_type = [this](const std::string& name) { return query_.types.of({name})[0]; }},
      query_.all_steps());

  std::vector<Computed> computed = bind_columns(path);
  bind_results(computed);
  bind_record();
  share_numbers(computed);
  for (CellSource& source : sources_) {
    Conversion conversion = choose_conversion(source, query_.form_of(source.slot), stated_type(source.field),
                                              spelling_of(source.field, query_.times_of(source.slot)));
    shape_.types[source.slot] = conversion.wanted;
    shape_.values[source.slot] = conversion.result;
    read_slots_.push_back(source.slot);
    if (is_needed(conversion)) conversions_.push_back(std::move(conversion));
  }
  batch_.emplace(bind_inputs(computed), [this] { drain(); });
  program_->make_room(batch_->room());

  std::unordered_set<std::size_t> fields;
  for (const CellSource& source : sources_) fields.insert(source.field);
  for (const std::string& column : query_.wanted()) {
    const std::optional<std::size_t> field = program_->columns().field_read_for(column);
    wanted_fields_.push_back(field && fields.contains(*field) ? field : std::nullopt);
  }
}

std::vector<TableScanner::Computed> TableScanner::bind_columns(std::string_view path) {
  std::vector<Computed> computed;
  for (std::size_t slot = 0; slot < query_.columns.size(); ++slot) {
    const expression::Checker::Entry entry = program_->columns().find(query_.columns[slot]);
    if (entry.computed != nullptr) {
      computed.push_back({slot, entry.computed});
    } else if (query_.form_of(slot).kind == CellForm::Kind::kProse &&
               layout_.type_of(*entry.field) == CellType::kNested) {
      computed.push_back({slot, program_->columns().input(*entry.field, query_.columns[slot])});
    } else {
      sources_.push_back({.field = *entry.field, .slot = slot});
    }
  }
  if (!query_.all_columns.empty()) bind_all_columns(path, computed);
  return computed;
}

void TableScanner::bind_all_columns(std::string_view path, std::vector<Computed>& computed) {
  expression::Checker& columns = program_->columns();
  const std::vector<std::string>& all = query_.all_columns;
  // Then even columns of one name can be told apart.
  const bool same = columns.names() == all;
  const bool json = layout_.has_any_column;
  std::vector<bool> taken(layout_.names.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    expression::Checker::Entry entry;
    if (same) {
      entry = columns.entries()[i];
    } else if (!json) {
      entry = columns.find_name(all[i]);
    } else if (const auto* const let = columns.find_let(all[i])) {
      entry = *let;
    }
    // JSON keys that differ in case are different columns.
    if (json && !entry.field) {
      entry.field = layout_.names.size();
      layout_.names.push_back(all[i]);
    }
    const std::size_t slot = query_.columns.size() + i;
    if (entry.computed == nullptr) {
      sources_.push_back({.field = *entry.field, .slot = slot, .is_named = false});
    } else {
      computed.push_back({slot, entry.computed});
      // The parser refuses a key that is not asked for, though its value is replaced.
      if (json) expression::Program::keep(columns.input(*entry.field, all[i]));
    }
    if (!json && entry.field) taken[*entry.field] = true;
  }
  if (const auto extra = std::ranges::find(taken, false); !json && extra != taken.end()) {
    throw Error(
        fmt::format("{}: has the column {}, which the first input lacks. Give all inputs the same columns, "
                    "as select --columns can.",
                    path, excerpt(layout_.names[static_cast<std::size_t>(extra - taken.begin())])));
  }
}

void TableScanner::bind_results(std::span<const Computed> computed) {
  for (const auto [slot, node] : computed) {
    const CellForm form = query_.form_of(slot);
    const CellType type = type_for(form, node->type);
    const auto digits =
        form.kind == CellForm::Kind::kNumber ? expression::Digits::kAny : expression::Digits::kShortest;
    const bool takes_comma = form.kind == CellForm::Kind::kNumber && has_mixed_marks(node);
    expression::Nodes& nodes = program_->nodes();
    expression::Node* const cells = form.kind == CellForm::Kind::kProse ? as_prose(nodes, node)
                                    : takes_comma                       ? as_numerals(nodes, node)
                                                                        : as_cells(nodes, node, type, digits);
    program_->add_result(slot, cells, missing_for(form));
    shape_.types[slot] = type;
    shape_.values[slot] = node->spelling;
    if (has_mixed_marks(node) && !takes_comma) shape_.values[slot].numbers = kMixedMarks;
    shape_.values[slot].column = shape_.names[slot];
  }
}

// A JSON record that stands for all columns gains the computed ones.
void TableScanner::bind_record() {
  if (!query_.with_record) return;
  const std::size_t slot = shape_.names.size() - 1;
  std::vector<std::pair<std::string, expression::Node*>> members;
  const expression::Checker& columns = program_->columns();
  for (std::size_t i = 0; i < columns.entries().size() && query_.form_of(slot).kind == CellForm::Kind::kTyped;
       ++i) {
    if (expression::Node* const node = columns.entries()[i].computed)
      members.emplace_back(columns.names()[i], node);
  }
  if (members.empty()) return read_slots_.push_back(slot);
  expression::Nodes& nodes = program_->nodes();
  expression::Node* const record =
      nodes.make<expression::Input>(expression::Input::kRecord, CellType::kNested, expression::Holds::kCells);
  as_input(record)->slot = slot;
  program_->add_result(slot, with_members(nodes, record, members), "");
}

// Where a job wants the numbers of a text column that the program reads anyway, it gets the program's.
void TableScanner::share_numbers(std::vector<Computed>& computed) {
  std::vector<Computed> shared;
  std::erase_if(sources_, [&](const CellSource& source) {
    if (query_.form_of(source.slot).kind != CellForm::Kind::kNumber) return false;
    const expression::Input* const input = program_->columns().input_if_used(source.field);
    expression::Node* const numbers =
        input != nullptr && !input->is_stated ? program_->numbers_read_from(*input->written) : nullptr;
    if (numbers != nullptr) shared.push_back({source.slot, numbers});
    return numbers != nullptr;
  });
  bind_results(shared);
  computed.insert(computed.end(), shared.begin(), shared.end());
}

// An input takes the cell of a row that has its field, or one that a result will overwrite, or else a cell
// beyond the row. Returns the batch's width.
std::size_t TableScanner::bind_inputs(std::span<const Computed> computed) {
  std::size_t width = shape_.names.size();
  const std::vector<expression::Input*> inputs = program_->link();
  std::map<std::pair<std::size_t, bool>, std::size_t> slots;
  for (const CellSource& source : inputs.empty() ? std::span<CellSource>() : sources_)
    slots.emplace(std::pair(source.field, source.is_typed), source.slot);
  for (expression::Input* const input : inputs) {
    if (input->field == expression::Input::kRecord) continue;
    CellSource source{.field = input->field, .slot = 0};
    const bool is_typed = input->holds == expression::Holds::kCells;
    Conversion conversion =
        choose_conversion(source, is_typed ? CellForm{CellForm::Kind::kTyped, input->type} : CellForm(),
                          is_typed ? stated_type(source.field) : std::nullopt, input->written->spelling);
    if (is_needed(conversion))
      input->convert = [this, conversion = std::move(conversion)](std::string_view& cell) {
        convert(conversion, cell);
      };
    const auto [known, is_new] = slots.emplace(std::pair(source.field, source.is_typed), 0);
    if (is_new) {
      known->second = source.slot = computed.empty() ? width++ : computed.front().slot;
      computed = computed.subspan(computed.empty() ? 0 : 1);
      sources_.push_back(source);
    }
    input->slot = known->second;
  }
  return width;
}

std::optional<CellType> TableScanner::stated_type(std::size_t field) {
  // JSON's fields grow in number as they are asked for.
  if (field >= stated_.size()) stated_ = query_.types.of(layout_.names);
  return stated_[field] != layout_.type_of(field) ? stated_[field] : std::nullopt;
}

ValueReader TableScanner::spelling_of(std::size_t field, const TimeReader& times) const {
  const TableOptions& options = query_.options;
  ValueReader spelling{
      .column = layout_.names[field],
      .numbers = {.mark = options.decimal_mark.value_or('.'), .stated = options.decimal_mark.has_value()},
      .times = holds_times(layout_.type_of(field)) ? &plain_times() : &times,
      .has_usual_marks = options.na.empty()};
  if (!options.decimal_mark && field < layout_.numbers.size()) spelling.numbers = layout_.numbers[field];
  const CellType own = layout_.type_of(field);
  if (mixes_marks(own, spelling.numbers)) spelling.numbers.stated = true;
  if (holds_numbers(own)) spelling.numbers.mark = '.';
  return spelling;
}

expression::InputColumn TableScanner::describe(std::size_t field, const std::string& name) {
  // All files share a reader of times for each column.
  if (first_slots_.empty()) {
    const std::vector<std::string> slots = query_.slots();
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      first_slots_.emplace(slots[slot], slot);
      first_slots_.emplace(parse_column(slots[slot], {}).name, slot);
    }
  }
  const auto slot = first_slots_.find(name);
  const CellType own = layout_.type_of(field);
  const std::optional<CellType> stated = stated_type(field);
  return {.own = own,
          .stated = stated,
          .is_plain_text = own == CellType::kText && !layout_.has_empty_texts(field),
          .spells_times = !stated && spells_times(layout_.format, layout_.names[field]),
          .spelling =
              spelling_of(field, slot != first_slots_.end() ? query_.times_of(slot->second) : query_.times)};
}

// A cell comes typed from its source if that has the wanted type. Otherwise it goes through its text.
TableScanner::Conversion TableScanner::choose_conversion(CellSource& source, CellForm form,
                                                         std::optional<CellType> stated,
                                                         ValueReader spelling) const {
  using enum CellType;
  const CellType own = layout_.type_of(source.field);
  const CellType type = stated.value_or(own);
  const CellType wanted = type_for(form, type);
  // On its way to text, only a typed cell tells whether it is missing or empty.
  source.is_typed =
      stated ? stated == kText : wanted == own && (form.kind == CellForm::Kind::kTyped || wanted != kText);

  const bool follows_first_file = !stated && form.kind == CellForm::Kind::kTyped && wanted != own &&
                                  format_of(layout_.format).open_file != nullptr;
  source.is_typed = source.is_typed || follows_first_file;

  const bool is_mixed = mixes_marks(own, spelling.numbers);
  const bool takes_comma =
      is_mixed && !follows_first_file &&
      (holds_numbers(stated.value_or(wanted)) || (!stated && form.kind == CellForm::Kind::kNumber));
  source.is_typed = source.is_typed || takes_comma;

  ValueReader result = spelling;
  if (is_mixed && !takes_comma) result.numbers = kMixedMarks;
  if (stated && stated != kText) result.numbers = {.stated = true};
  if (holds_times(type)) result.times = &plain_times();
  return {.slot = source.slot,
          .spelling = std::move(spelling),
          .parsed = source.is_typed && !takes_comma ? own : kText,
          .missing = missing_for(form),
          .stated = stated,
          .wanted = wanted,
          .result = std::move(result),
          .follows_first_file = follows_first_file,
          .deferred =
              std::ranges::count(layout_.deferred, source.field) > 0 ? std::optional(source) : std::nullopt,
          .takes_comma = takes_comma};
}

bool TableScanner::is_needed(const Conversion& conversion) const {
  return conversion.deferred || conversion.changes_type() || !query_.options.na.empty();
}

}  // namespace rankfold
