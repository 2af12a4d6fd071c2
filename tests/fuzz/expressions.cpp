// The first line is an expression, and the rest a table. The expression is refused, or gives each row the
// same value in a batch as it does alone.
#include <cstdlib>

#include "../support/table_checks.h"
#include "rankfold/text/utf8.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  const std::string_view text(data, size);
  if (find_invalid_utf8(text) != std::string_view::npos) return 0;
  const std::string expression(text.substr(0, text.find('\n')));
  const std::string rows = "7\t-1.50\tx\n0\t\t2004-05-29\n12345678901234567890\t1e-20\té" +
                           std::string(text.substr(expression.size()));
  TableLayout layout{.format = TableFormat::kTsv, .names = {"a", "b", "c"}, .width = 3};
  layout.dialect.separator = '\t';

  TableOptions options;
  if (size % 3 == 0) options.filter.push_back(expression);
  if (size % 3 == 1) options.where.push_back(expression);
  if (size % 3 == 2) options.let.push_back("a=" + expression);
  if (size % 5 == 0) options.types = {"a:integer,b:double"};
  try {
    const TableQuery query(options, layout.names);
    const checks::ReadResult together = checks::read_block(rows, layout, query);
    checks::Table apart;
    std::size_t faults = 0;
    for (std::size_t start = 0, end = 0; start < rows.size(); start = end + 1) {
      end = std::min(rows.find('\n', start), rows.size());
      const checks::ReadResult alone = checks::read_block(rows.substr(start, end - start), layout, query);
      apart.insert(apart.end(), alone.rows.begin(), alone.rows.end());
      faults += alone.faults.size();
    }
    if (together.rows != apart || together.faults.size() != faults) std::abort();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}
