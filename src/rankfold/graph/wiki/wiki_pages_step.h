// Takes in the pages of a wiki, and keeps one of each title. It is the only stage of a wiki's graph that
// reads the dumps, and a checkpoint saves what it takes in.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "rankfold/graph/wiki/distinct_lines.h"
#include "rankfold/shuffle/sort/sort.h"
#include "rankfold/table/table.h"

namespace rankfold {

struct WikiArticle {
  std::string_view title;
  // Articles are in runs, as VertexNames has them.
  std::uint64_t run;
  std::uint64_t place;
  std::string_view links;  // Different titles, each ended by a line feed.
};

// It gives out no items. The step after it asks for the articles and redirects.
class WikiPagesStep final : public StoringStep {
 public:
  // `vertices` may be null. A title in it that no page has becomes an article without links.
  static std::shared_ptr<WikiPagesStep> of(const Table& dump, std::shared_ptr<const Inputs> vertices);
  WikiPagesStep(Context& context, std::shared_ptr<const Inputs> vertices);

  void open(std::size_t input) override;
  void produce(Outlet& outlet) override;

  // The rest are about this rank's pages, which come in order.
  std::uint64_t article_bytes() const { return articles_.bytes(); }
  void for_each_article(const std::function<void(const WikiArticle&)>& f);
  // Likewise, and lets go of them.
  void take_articles(const std::function<void(const WikiArticle&)>& f);
  void take_redirects(const std::function<void(std::string_view title, std::string_view target)>& f);

 private:
  void add(const Row& page);

  std::shared_ptr<const Inputs> vertices_;
  DistinctLines distinct_;
  RecordStore articles_;
  RecordStore redirects_;
};

}  // namespace rankfold
