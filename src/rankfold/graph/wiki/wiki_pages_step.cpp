#include "rankfold/graph/wiki/wiki_pages_step.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>

#include "rankfold/base/units.h"
#include "rankfold/graph/build/grouping.h"
#include "rankfold/graph/build/numbering.h"
#include "rankfold/graph/vertex_lists.h"
#include "rankfold/table/reading/query.h"
#include "rankfold/table/reading/wiki_table.h"

namespace rankfold {
namespace {

// What is stored under a title. The latest revision sorts first.
struct TitledPage {
  Descending<std::uint64_t> recency;  // One more than the revision's id, or kOnlyListed.
  std::string_view redirect;
  std::string_view links;
};
constexpr std::uint64_t kOnlyListed = 0;

TitledPage page_at(Decoder& in) {
  return decode_as<Form::kKeyTail, TitledPage, Descending<std::uint64_t>, std::string_view, std::string_view>(
      in);
}

void pass_article(const Record& record, const std::function<void(const WikiArticle&)>& f) {
  Decoder in(framing::joined(record));
  f(decode_as<Form::kKeyTail, WikiArticle, std::string_view, std::uint64_t, std::uint64_t, std::string_view>(
      in));
}

}  // namespace

std::shared_ptr<WikiPagesStep> WikiPagesStep::of(const Table& dump, std::shared_ptr<const Inputs> vertices) {
  auto step = std::make_shared<WikiPagesStep>(dump.context(), std::move(vertices));
  const Table pages = wiki_pages(dump);
  const std::vector<std::string> columns{"title", "revision", "redirect", "links"};
  for (const std::string& name : TableQuery(pages.options(), columns).let_names()) {
    if (find_column(columns, name).empty()) continue;
    throw UsageError(fmt::format(
        "the links of a wiki are found by its column {}, which --let would replace. Give the computed column "
        "another name.",
        name));
  }
  pages.select(columns).feed(*step, [to = step.get()](const Row& page) { to->add(page); });
  return step;
}

WikiPagesStep::WikiPagesStep(Context& context, std::shared_ptr<const Inputs> vertices)
    : StoringStep(context, "pages by title"),
      vertices_(std::move(vertices)),
      distinct_(context.memory),
      articles_(context.pool),
      redirects_(context.pool) {}

// Without positions, the page that is kept does not depend on the order of the files.
void WikiPagesStep::open(std::size_t /*input*/) { store().reset_for_sorting(context().world); }

void WikiPagesStep::add(const Row& page) {
  if (page[0].empty()) throw BadRecord("the page has no title");
  const auto revision = static_cast<std::uint64_t>(std::max<std::int64_t>(page.integer(1).value_or(0), 0));
  const std::string_view redirect = page[2];
  store().add(id_key(page[0]), Descending(revision + 1), redirect,
              redirect.empty() ? distinct_.of(page[3]) : std::string_view());
}

void WikiPagesStep::produce(Outlet& outlet) {
  distinct_ = DistinctLines(context().memory);
  if (vertices_) {
    read_vertices(context(), *vertices_, [&](std::string_view title) {
      store().add(id_key(title), Descending(kOnlyListed), std::string_view(), std::string_view());
    });
  }
  articles_.reset();
  redirects_.reset();
  std::uint64_t repeats = 0;
  std::string key;
  Outlet nowhere(context(), {});
  for_each_sorted_bucket(context(), store(), nowhere, [&](std::uint64_t run, SortedCursor& cursor) {
    for (std::uint64_t place = 0; !cursor.at_end();) {
      key = cursor.record().key;
      Decoder in(framing::joined(cursor.record()));
      const std::string_view title = decode<Form::kKey, IdKey>(in).second;
      const TitledPage page = page_at(in);
      page.redirect.empty() ? articles_.add(title, run, place++, page.links)
                            : redirects_.add(title, page.redirect);
      for (cursor.advance(); cursor.is_at(key); cursor.advance()) {
        Decoder other(cursor.record().value);
        if (page_at(other).recency.value() != kOnlyListed) ++repeats;
      }
    }
  });
  outlet.count(articles_.count() + redirects_.count());
  repeats = context().world.sum(repeats);
  if (repeats == 0) return;
  context().progress.warn(
      fmt::format("left out {} whose title is in the input again. The latest revision of each title counts.",
                  format_count(repeats, "page")));
}

void WikiPagesStep::for_each_article(const std::function<void(const WikiArticle&)>& f) {
  read_records(context().world, articles_, [&](const Record& record) { pass_article(record, f); });
}

void WikiPagesStep::take_articles(const std::function<void(const WikiArticle&)>& f) {
  take_records(context().world, articles_, [&](const Record& record) { pass_article(record, f); });
}

void WikiPagesStep::take_redirects(const std::function<void(std::string_view, std::string_view)>& f) {
  take_records(context().world, redirects_, [&](const Record& record) {
    Decoder title(record.key);
    f(decode<Form::kKey, std::string_view>(title), record.value);
  });
}

}  // namespace rankfold
