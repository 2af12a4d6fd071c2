#include "rankfold/table/formats/mediawiki/elements.h"

#include <fmt/core.h>

#include <charconv>

#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

[[noreturn]] void refuse_record(const std::string& cause) { throw BadRecord(cause, "Fix the record"); }

// Calls f(name, element) for each child, and refuses text between them.
template <class F>
void for_each_element(pugi::xml_node first, F f) {
  for (pugi::xml_node child = first; !child.empty(); child = child.next_sibling()) {
    const std::string_view name = child.name();
    if (name == "revision" || name == "page")
      refuse_record(fmt::format("a <{}> tag has more than its name", name));
    if (!name.empty()) {
      f(name, child);
    } else if (const std::string_view text = xml::stripped(child.value()); !text.empty()) {
      refuse_record(fmt::format("{} stands between the record's elements", excerpt(text)));
    }
  }
}

std::optional<std::int64_t> whole_number(std::string_view text, const char* name) {
  text = xml::stripped(text);
  if (text.empty()) return std::nullopt;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    refuse_record(fmt::format("the record's {} is {}, and not an integer", name, excerpt(text)));
  return number;
}

}  // namespace

void ElementReader::read_page(const DumpRecord& heading, DumpPage& page) {
  pugi::xml_node title, space, id, redirect;
  for_each_element(fragment_.parse({heading.elements}).first_child(),
                   [&](std::string_view name, pugi::xml_node element) {
                     if (name == "title") title = element;
                     if (name == "ns") space = element;
                     if (name == "id") id = element;
                     if (name == "redirect") redirect = element;
                   });
  page.title = xml::text_in(title, room_);
  if (page.title.empty()) refuse_record("the page has no <title> before its revisions");
  page.id = integer_in(id);
  const std::optional<std::int64_t> key = integer_in(space);
  page.space = key ? *key : dump_.site.namespace_of(page.title);
  page.target = xml::unescape(redirect.attribute("title").value(), room_);
  using enum RedirectSign;
  page.redirect = !page.target.empty() ? kTarget : !redirect.empty() ? kFlag : key ? kNone : kUnknown;
}

void ElementReader::find_revision(const DumpRecord& record) {
  const std::string_view all = record.elements;
  const std::string_view spared = record.content.value_or(all.substr(all.size()));
  const pugi::xml_node revision =
      fragment_.parse({{all.data(), spared.data()}, {spared.data() + spared.size(), all.data() + all.size()}})
          .first_child();
  for_each_element(revision.next_sibling(), [](std::string_view name, pugi::xml_node /*element*/) {
    if (name == "title" || name == "ns" || name == "redirect")
      refuse_record(
          fmt::format("the page's <{}> follows this revision, and must come before the first", name));
  });
  found_ = {};
  for_each_element(revision.first_child(), [&](std::string_view name, pugi::xml_node element) {
    pugi::xml_node* const known = name == "id"            ? &found_.id
                                  : name == "timestamp"   ? &found_.timestamp
                                  : name == "contributor" ? &found_.contributor
                                  : name == "comment"     ? &found_.comment
                                  : name == "model"       ? &found_.model
                                  : name == "format"      ? &found_.format
                                  : name == "text"        ? &found_.text
                                                          : nullptr;
    if (known == nullptr) return;
    if (!known->empty()) refuse_record(fmt::format("the revision has <{}> twice", name));
    *known = element;
  });
  if (record.content && !found_.text.empty() && fragment_.offset_of(found_.text) == record.content_tag)
    found_.escaped_text = record.content;
}

std::optional<std::string_view> ElementReader::contributor() {
  const std::optional<std::string_view> name = unless_empty(found_.contributor.child("username"));
  return name ? name : unless_empty(found_.contributor.child("ip"));
}

RevisionContent ElementReader::content(RowBatch& batch) {
  using enum RevisionContent::State;
  RevisionContent content;
  if (found_.text.empty()) return content;
  bool is_deleted = false;
  bool has_address = false;
  for (const pugi::xml_attribute attribute : found_.text.attributes()) {
    const std::string_view name = attribute.name();
    if (name == "bytes") content.bytes = whole_number(attribute.value(), "bytes");
    is_deleted |= name == "deleted";
    has_address |= name == "id" || name == "location";
  }
  // Some models of extensions are wikitext too, and their format says so.
  const std::string_view model = xml::stripped(found_.model.child_value());
  content.is_wikitext =
      model.empty() || model == "wikitext" || xml::stripped(found_.format.child_value()) == "text/x-wiki";

  content.text = found_.escaped_text ? *found_.escaped_text : batch.keep(xml::text_in(found_.text, room_));
  const bool is_left_out = content.text.empty() && (content.bytes ? *content.bytes != 0 : has_address);
  if (is_deleted || is_left_out) {
    content.state = !is_deleted && (has_address || dump_.starts_without_texts) ? kStub : kMissing;
  } else {
    content.state = found_.escaped_text ? kEscaped : kUnescaped;
  }
  return content;
}

std::optional<std::int64_t> ElementReader::integer_in(pugi::xml_node element) {
  return whole_number(xml::text_in(element, room_), element.name());
}

std::optional<std::string_view> ElementReader::unless_empty(pugi::xml_node element) {
  const std::string_view text = xml::text_in(element, room_);
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace rankfold
