// Synthetic documents like those of a web crawl. Each is a function of the options and its number alone.
#pragma once

#include <cstdint>
#include <string>

#include "rankfold/jobs/generate.h"

namespace rankfold::synthetic {

// The text is an original, or an exact or near copy of an earlier original. The first is always an original.
void make_document(const GenerateCorpusOptions& options, std::uint64_t row, std::string& text);

}  // namespace rankfold::synthetic
