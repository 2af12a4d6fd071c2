#include "binding/tables/signature.h"

#include <fmt/format.h>

#include "binding/keywords/keywords.h"

namespace rankfold::python {
namespace {

using Parameter = Signature::Parameter;

std::string type_hint(const OptionInfo& option) {
  const bool is_path = option.placeholder.starts_with("FILE") || option.name == "FILE";
  switch (option.kind) {
    case ValueKind::kText:
      return is_path ? "str | PathLike[str]" : "str";
    case ValueKind::kTexts:
      return "str | Sequence[str]";
    case ValueKind::kWhole:
      return "int";
    case ValueKind::kNumber:
      return "float";
    case ValueKind::kFlag:
      return "bool";
    case ValueKind::kChoice:
      return fmt::format("Literal['{}']", fmt::join(option.choices, "', '"));
    case ValueKind::kParsed:
      break;
  }
  return "str | int";
}

Parameter parameter_of(const OptionInfo& option) {
  const bool says_form = option.kind == ValueKind::kText || option.kind == ValueKind::kTexts;
  const bool has_form = says_form && option.placeholder.find_first_of(" :=.") != std::string::npos;
  // A help text is no message, so no path starts it.
  const std::string help = in_keywords(". " + option.help).substr(2);
  return {keyword_of(option.name), type_hint(option),
          help + (has_form ? fmt::format(". The form is {}.", option.placeholder) : "."),
          !option.is_required};
}

// Those before the *, and those after it.
std::pair<std::vector<Parameter>, std::vector<Parameter>> parameters_of(const Signature& signature) {
  std::vector<Parameter> positional = signature.parameters;
  std::vector<Parameter> named;
  for (const OptionInfo& option : signature.options)
    (option.is_positional() ? positional : named).push_back(parameter_of(option));
  return {positional, named};
}

std::string parameter_list(const Signature& signature, std::string (*spell)(const Parameter&)) {
  const auto [positional, named] = parameters_of(signature);
  std::vector<std::string> all;
  if (signature.is_method) all.emplace_back("self");
  for (const Parameter& parameter : positional) all.push_back(spell(parameter));
  if (!named.empty()) all.emplace_back("*");
  for (const Parameter& parameter : named) all.push_back(spell(parameter));
  return fmt::format("{}({})", signature.name, fmt::join(all, ", "));
}

std::string help_text(const Signature& signature) {
  const auto [positional, named] = parameters_of(signature);
  std::string text = signature.summary + "\n";
  for (const auto& group : {positional, named}) {
    for (const Parameter& parameter : group)
      text += fmt::format("\n{}: {}\n    {}", parameter.name, parameter.type, parameter.help);
  }
  return text;
}

}  // namespace

std::vector<std::string> Signature::positional_names() const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters_of(*this).first) names.push_back(parameter.name);
  return names;
}

std::string Signature::docstring() const {
  const auto spell = [](const Parameter& one) { return one.name + (one.is_optional ? "=None" : ""); };
  return fmt::format("{}\n--\n\n{}", parameter_list(*this, spell), help_text(*this));
}

std::string Signature::stub() const {
  const auto spell = [](const Parameter& one) {
    return one.name + ": " + one.type + (one.is_optional ? " | None = None" : "");
  };
  const std::string indent = is_method ? "    " : "";
  std::string help;
  for (const char byte : help_text(*this) + "\n") {
    if (help.ends_with('\n') && byte != '\n') help += indent + "    ";
    help += byte == '\\' || byte == '"' ? std::string{'\\', byte} : std::string{byte};
  }
  return fmt::format("{0}def {1} -> {2}:\n{0}    \"\"\"{3}{0}    \"\"\"\n", indent,
                     parameter_list(*this, spell), result, help);
}

}  // namespace rankfold::python
