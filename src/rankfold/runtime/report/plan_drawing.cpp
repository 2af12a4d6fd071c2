#include "rankfold/runtime/report/plan_drawing.h"

#include <fmt/core.h>

namespace rankfold {
namespace {

// Graphviz reads backslashes and HTML entities in a label.
std::string dot_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') quoted += '\\';
    quoted += byte == '&' ? "&amp;" : std::string(1, static_cast<std::uint8_t>(byte) < ' ' ? ' ' : byte);
  }
  return quoted + '"';
}

}  // namespace

std::size_t PlanDrawing::add(const std::shared_ptr<Step>& step) {
  if (const auto known = numbers_.find(step); known != numbers_.end()) return known->second;
  std::vector<Arrow> arrows;
  for (const Edge& edge : step->inputs()) arrows.push_back({add(edge.from), 0, edge.label});
  for (Arrow& arrow : arrows) arrows_.push_back({arrow.from, labels_.size(), std::move(arrow.label)});
  std::erase_if(numbers_, [](const auto& entry) { return entry.first.expired(); });
  numbers_.emplace(step, labels_.size());
  labels_.push_back(step->label());
  return labels_.size() - 1;
}

std::string PlanDrawing::to_dot(const std::string& title) const {
  std::string dot = fmt::format(
      "digraph {} {{\n  node [shape=box, style=rounded, fontname=sans];\n  edge [fontname=sans];\n",
      dot_string(title));
  for (std::size_t step = 0; step < labels_.size(); ++step) {
    dot += fmt::format("  s{} [label={}];\n", step, dot_string(labels_[step]));
  }
  for (const Arrow& arrow : arrows_) {
    dot += fmt::format("  s{} -> s{} [label={}];\n", arrow.from, arrow.to, dot_string(" " + arrow.label));
  }
  return dot + "}\n";
}

}  // namespace rankfold
