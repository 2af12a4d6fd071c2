// The files of a graph, whichever kind they are.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/graph/build/link_receiver.h"
#include "rankfold/graph/crawl/site.h"
#include "rankfold/graph/edge_options.h"
#include "rankfold/runtime/context.h"

namespace rankfold {

class Job;
class Table;
struct ReadRounds;

// Collective. Null if `name` is empty.
std::shared_ptr<const Inputs> list_if_named(Context& context, const std::string& name);

// All functions are collective, but the accessors.
class GraphInput {
 public:
  // A folder that has pages stands for those, unless a format is named or they only describe the other files.
  // `tables` is the listing of `names`, if a Table has made it.
  GraphInput(Context& context, std::vector<std::string> names, EdgeOptions options, TableOptions reading = {},
             std::shared_ptr<const Inputs> tables = nullptr);
  // For inputs that can only be a site or dumps.
  static GraphInput of_pages(Context& context, std::vector<std::string> names, TableOptions reading);

  const std::vector<std::string>& names() const { return names_; }
  const std::shared_ptr<const Inputs>& files() const { return files_; }
  bool is_site() const { return is_site_; }
  bool is_wiki() const { return is_wiki_; }
  // "read edges.txt and 2 more files".
  std::string label() const;
  // How it is read, for a checkpoint to compare.
  std::vector<std::string> options_text() const { return rankfold::options_text(options_, reading_); }
  // For a job to which it makes no difference, so that the summary says nothing of it.
  void ignore_direction() { options_.undirected = true; }

  // For a wiki: the table of its dumps.
  Table open_wiki(Job& job) const;
  // For all but a wiki. With `rounds`, the reading of tables can pause for a checkpoint.
  void read_into(LinkReceiver& receiver, ReadRounds* rounds = nullptr) const;
  // For a site. Calls f(page, targets) for each page of this rank's run of them, and then at_end(), before it
  // waits for other ranks.
  void crawl(
      const std::function<void(std::string_view, std::vector<std::string_view>)>& f,
      const std::function<void()>& at_end = [] {}) const;

 private:
  void read_tables(LinkReceiver& receiver, ReadRounds* rounds) const;
  void add_matrix_vertices(std::uint64_t count, LinkReceiver& receiver) const;

  Context& context_;
  std::vector<std::string> names_;
  EdgeOptions options_;
  TableOptions reading_;
  std::shared_ptr<const Inputs> files_;
  bool is_site_;
  bool is_wiki_;
};

}  // namespace rankfold
