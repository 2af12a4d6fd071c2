// Cutting a JSON array into lines must keep the elements that a whole parser finds, however the bytes arrive.
#include "rankfold/table/formats/jsonl/json_documents.h"

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "rankfold/base/error.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/text/utf8.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  const std::string text(data, size);
  // The other parser stops at a zero byte.
  const auto whole = nlohmann::json::parse(text, nullptr, false);
  const bool is_array = whole.is_array() && text.find('\0') == std::string::npos;
  std::string lines;
  try {
    const auto stream = json_elements(file_stream({}, text), "t");
    std::string piece(1 + (size % 7), ' ');
    while (const std::size_t count = stream->read_some(piece)) lines.append(piece, 0, count);
  } catch (const Error&) {
    if (is_array) std::abort();
    return 0;
  }
  std::ranges::replace(lines, kRecordMark, '\n');
  try {
    if (find_invalid_utf8(lines) == std::string_view::npos) json_columns(json_paths(lines));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  if (!is_array) return 0;
  auto elements = nlohmann::json::array();
  std::istringstream in(lines);
  for (std::string line; std::getline(in, line);) {
    if (!line.empty()) elements.push_back(nlohmann::json::parse(line));
  }
  if (elements != whole) std::abort();
  return 0;
}
