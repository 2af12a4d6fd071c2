#include "rankfold/jobs/links.h"

#include "rankfold/cli/table_command.h"

namespace rankfold {

void LinksOptions::declare(Arguments& add) {
  add.choice("--format", reading.format,
             {{"pages", TableFormat::kPages}, {"mediawiki", TableFormat::kMediaWiki}},
             "What the inputs are, if their names and first bytes do not say");
  add.where("--where", reading.where, "a dump's articles");
  add.option("--let", reading.let, "Give a dump's articles a computed column to test. Repeat for more")
      .shown_as("NAME=EXPRESSION");
  add.option("--filter", reading.filter,
             "Only a dump's articles for which this SQL expression is true. Repeat for \"and\"")
      .shown_as("EXPRESSION");
}

const Registered<OnFiles<LinksOptions, links>> kLinks("links", "List the links of a site or a MediaWiki dump",
                                                      "docs/ -o links.tsv");

}  // namespace rankfold
