#include "rankfold/table/formats/jsonl/json_documents.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rankfold/table/formats/format.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

constexpr bool is_json_space(char byte) { return byte == ' ' || byte == '\t' || is_line_break(byte); }
constexpr bool is_json_mark(char byte) {
  return byte == '{' || byte == '}' || byte == '[' || byte == ']' || byte == ',' || byte == ':';
}

// Copies each element without its spaces and line ends, and puts those line ends before the next. It follows
// only strings and brackets, and leaves the rest to the parser.
class JsonElements final : public FilterStream {
 public:
  JsonElements(std::unique_ptr<ByteStream> text, std::string name)
      : FilterStream(std::move(text)), name_(std::move(name)) {}

 private:
  void step(std::span<char>& in, std::span<char>& out) override {
    char* from = in.data();
    char* to = out.data();
    const char* const from_end = from + in.size();
    const char* const to_end = to + out.size();
    while (from != from_end && to != to_end) {
      if (in_string_) {
        follow_string(*to++ = *from++);
      } else if (skips(*from)) {
        previous_ = *from++;
      } else if (const char owed = take_owed(*from); owed != '\0') {
        *to++ = owed;
      } else {
        follow(*to++ = *from++);
      }
    }
    in = {from, from_end};
    out = {to, to_end};
  }

  void check_end(std::span<const char> /*unused*/) const override {
    if (depth_ > 0 || in_string_)
      refuse(written_line_, "the file ends within the JSON value that starts here");
    if (in_array_) refuse(line_, "the file ends before its JSON array is closed");
  }

  // Whether the byte is space, or lies between the elements.
  bool skips(char byte) {
    if (is_json_space(byte)) {
      if (byte == '\r' || (byte == '\n' && previous_ != '\r')) ++line_;
      if (depth_ == 0) in_element_ = false;
      return true;
    }
    if (depth_ > 0) return false;
    if (byte == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
    } else if (const bool is_bom = !in_array_ && written_ == '\0' && (byte & 0x80) != 0;
               byte != ',' && !is_bom) {
      return false;
    }
    in_element_ = false;
    return true;
  }

  // What must be written before `next`, or 0.
  char take_owed(char next) {
    if (!in_element_ && written_line_ < line_) {
      ++written_line_;
      return written_ = '\n';
    }
    if (!in_element_)
      return written_ == '\0' || written_ == '\n' || written_ == kRecordMark ? '\0' : written_ = kRecordMark;
    // Two words must not become one.
    const bool parts_words =
        is_json_space(previous_) && written_ != ' ' && !is_json_mark(written_) && !is_json_mark(next);
    return parts_words ? written_ = ' ' : '\0';
  }

  void follow(char byte) {
    written_ = previous_ = byte;
    in_element_ = true;
    in_string_ = byte == '"';
    if (byte == '{' || byte == '[') ++depth_;
    if ((byte == '}' || byte == ']') && depth_ > 0) in_element_ = --depth_ > 0;
  }

  void follow_string(char byte) {
    if (is_line_break(byte)) refuse(line_, "a JSON string is not closed");
    in_string_ = byte != '"' || is_escaped_;
    is_escaped_ = byte == '\\' && !is_escaped_;
  }

  [[noreturn]] void refuse(std::uint64_t line, std::string_view cause) const {
    throw Error(fmt::format("{}:{}: {}. Fix the file, or get a whole copy of it.", name_, line, cause));
  }

  std::string name_;
  std::uint64_t line_ = 1;
  std::uint64_t written_line_ = 1;
  std::uint64_t depth_ = 0;  // Within the element.
  // The last bytes outside strings that were read and written.
  char previous_ = '\0';
  char written_ = '\0';
  bool in_array_ = false;
  bool in_element_ = false;
  bool in_string_ = false;
  bool is_escaped_ = false;
};

std::string_view after_json_space(std::string_view text) {
  return {std::ranges::find_if_not(text, is_json_space), text.end()};
}

}  // namespace

std::unique_ptr<ByteStream> json_elements(std::unique_ptr<ByteStream> text, const std::string& name) {
  return std::make_unique<JsonElements>(std::move(text), name);
}

TextFilter json_document_filter(const Inputs& inputs, std::size_t file, const TableOptions& options) {
  const std::optional<TableFormat> named = named_format(inputs.files()[file].name(), options);
  const std::optional<TableFormat> format = named ? named : options.unnamed_format;
  if ((format && format != TableFormat::kJsonl) || options.skip_lines > 0) return nullptr;
  const std::string head = inputs.head(file, kKiB);
  const std::string_view text = after_json_space(head);
  const bool is_array =
      text.starts_with('[') && (format || after_json_space(text.substr(1)).starts_with('{'));
  const bool is_indented = trim(text.substr(0, text.find_first_of("\r\n"))) == "{";
  return is_array || is_indented ? json_elements : nullptr;
}

}  // namespace rankfold
