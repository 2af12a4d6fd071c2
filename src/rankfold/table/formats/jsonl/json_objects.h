// How simdjson is given the records of JSON lines.
#pragma once

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <string_view>

#include "rankfold/io/input/byte_stream.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

namespace json = simdjson::ondemand;
static_assert(kParserPadding >= simdjson::SIMDJSON_PADDING);

// Calls `use` with the object that is all of `line`. Throws BadRecord.
template <class F>
void with_object(json::parser& parser, std::string_view line, F&& use) {
  if (!line.starts_with('{')) throw BadRecord(excerpt(line) + " is not a JSON object");
  try {
    json::document document = parser.iterate(line.data(), line.size(), line.size() + kParserPadding);
    use(document, document.get_object().value());
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
      throw BadRecord("text follows the JSON object");
  } catch (const simdjson::simdjson_error& error) {
    std::string_view cause = error.what();
    if (cause.ends_with('.')) cause.remove_suffix(1);
    throw BadRecord(fmt::format("the line is not valid JSON ({})", cause));
  }
}

// The elements of an array may share a line.
template <class F>
void for_each_marked(std::string_view line, F use) {
  for (std::size_t start = 0, end = 0; end != line.size(); start = end + 1) {
    end = std::min(line.find(kRecordMark, start), line.size());
    use(line.substr(start, end - start));
  }
}

// In place: copying a field out of its result would cost a third of the time.
inline json::field& field_of(simdjson::simdjson_result<json::field>& result) {
  if (result.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(result.error());
  return result.value_unsafe();
}

}  // namespace rankfold
