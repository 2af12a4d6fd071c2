#include "rankfold/table/formats/mediawiki/frame.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "rankfold/table/formats/mediawiki/xml.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

constexpr std::string_view kRootEnd = "</mediawiki>";

// The length of `text` up to the end of the first `closer`, or 0.
std::size_t length_through(std::string_view text, std::string_view closer) {
  const std::size_t at = text.find(closer);
  return at == std::string_view::npos ? 0 : at + closer.size();
}

TitleCase case_named(std::string_view name, TitleCase otherwise) {
  if (name.empty()) return otherwise;
  return name == "case-sensitive" ? TitleCase::kCaseSensitive : TitleCase::kFirstLetter;
}

// Takes the root's start tag, and the siteinfo if there is one.
WikiSiteInfo take_site_info(std::string_view& text) {
  const std::string_view tag = text.substr(0, length_through(text, ">"));
  std::string_view rest = xml::after_filler(text.substr(tag.size()));
  std::string_view siteinfo;
  if (xml::starts_with_tag(rest, "siteinfo")) {
    const std::size_t own_tag = length_through(rest, ">");
    siteinfo = rest.substr(
        0, rest.substr(0, own_tag).ends_with("/>") ? own_tag : length_through(rest, "</siteinfo>"));
  }
  xml::Fragment fragment;
  const pugi::xml_node root = fragment.parse({tag, siteinfo, kRootEnd}).first_child();
  const pugi::xml_node site = root.child("siteinfo");
  std::string room;
  WikiSiteInfo info;
  info.language = root.attribute("xml:lang").value();
  info.database = xml::stripped(xml::text_in(site.child("dbname"), room));
  info.title_case =
      case_named(xml::stripped(xml::text_in(site.child("case"), room)), TitleCase::kFirstLetter);
  for (const pugi::xml_node space : site.child("namespaces").children("namespace")) {
    info.namespaces.push_back({.key = space.attribute("key").as_int(),
                               .name = std::string(xml::stripped(xml::text_in(space, room))),
                               .title_case = case_named(space.attribute("case").value(), info.title_case)});
  }
  text = rest.substr(siteinfo.size());
  return info;
}

bool are_titles_alike(const WikiSiteInfo& left, const WikiSiteInfo& right) {
  const auto parts = [](const WikiNamespace& space) {
    return std::tie(space.key, space.name, space.title_case);
  };
  return left.language == right.language && left.database == right.database &&
         left.title_case == right.title_case &&
         std::ranges::equal(left.namespaces, right.namespaces, {}, parts, parts);
}

}  // namespace

void read_frame(std::string_view& text, std::optional<WikiSiteInfo>& site) {
  for (bool is_open = site.has_value(); !(text = xml::after_filler(text)).empty();) {
    if (xml::starts_with_tag(text, "mediawiki")) {
      if (is_open) throw cut_off_dump();
      std::string_view rest = text;
      WikiSiteInfo next = take_site_info(rest);
      if (site && !are_titles_alike(*site, next))
        throw BadRecord("the dump of another wiki starts here. Pass each dump as a file of its own", "");
      site = std::move(next);
      text = rest;
      is_open = true;
    } else if (is_open && consume(text, kRootEnd)) {
      is_open = false;
    } else if (const std::size_t item =
                   text.starts_with("<logitem>") ? length_through(text, "</logitem>") : 0) {
      text.remove_prefix(item);
    } else if (text.find("<title>") != std::string_view::npos ||
               text.find("<mediawiki") != std::string_view::npos) {
      // What follows would be taken for a part of the wrong page or wiki.
      throw BadRecord(fmt::format("{} stands where a <page> should start. Fix the dump", excerpt(text)), "");
    } else {
      throw BadRecord(fmt::format("{} stands outside the pages", excerpt(xml::stripped(text))), "Remove it");
    }
  }
}

bool ends_dump(std::string_view text) {
  const std::size_t end = text.rfind(kRootEnd);
  return end != std::string_view::npos &&
         xml::after_filler(text.substr(end + kRootEnd.size())).find('<') == std::string_view::npos;
}

BadRecord cut_off_dump() {
  return BadRecord("the dump is cut off here, before its </mediawiki>. Download or unpack it again", "");
}

}  // namespace rankfold
