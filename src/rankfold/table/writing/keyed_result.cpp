#include "rankfold/table/writing/keyed_result.h"

#include "rankfold/table/reading/spelled_like.h"

namespace rankfold {

Table keyed_result(const Table& input, const std::vector<std::string>& keys, RowFeed feed) {
  return spelled_like(input, to_table(input.job(), [input, keys, feed = std::move(feed)](Fidelity fidelity) {
                        RowFeed result = feed;
                        if (fidelity != Fidelity::kTypes || keys.empty()) return result;
                        for (std::size_t i = 0; const Column& key : input.select(keys).schema()) {
                          // As a key, a mark such as NA is text.
                          result.schema[i++].origin = {
                              .type = key.type != CellType::kText ? key.type : key.origin.type,
                              .numbers = key.origin.numbers};
                        }
                        return result;
                      }));
}

}  // namespace rankfold
