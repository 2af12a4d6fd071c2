#include "rankfold/text/html_entities.h"

#include <gumbo.h>

namespace rankfold {

// Gumbo knows the two thousand named references, and the rules for those without a semicolon.
std::string decoded_html_attribute(std::string_view raw) {
  std::string tag = "<a href=\"";
  for (const char c : raw) c == '"' ? tag += "&quot;" : tag += c;
  tag += "\">";
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  GumboOutput* const output = gumbo_parse_with_options(&options, tag.data(), tag.size());
  const GumboNode* node = output->root;
  while (node->v.element.tag != GUMBO_TAG_A) {
    const GumboVector& children = node->v.element.children;
    node = static_cast<const GumboNode*>(children.data[children.length - 1]);
  }
  std::string value = gumbo_get_attribute(&node->v.element.attributes, "href")->value;
  gumbo_destroy_output(&options, output);
  return value;
}

}  // namespace rankfold
