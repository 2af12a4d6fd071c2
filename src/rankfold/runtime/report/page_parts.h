// The sections of the report's page, as HTML, and the words that they share. report_page.cpp has the styles.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rankfold/runtime/report/diagnosis.h"

namespace rankfold::report_page {

// For text, and for attributes in double quotes.
std::string escaped(std::string_view text);
// As an element, so that a name in a right-to-left script leaves the text around it in its place.
std::string isolated(std::string_view text);
// From 0 to 100.
double percent(double part, double whole);
// The class that gives a stage its colour.
std::string colour_of(std::size_t stage);
// With its colour and its number.
std::string stage_name(const Report& report, std::size_t stage);

// The three questions, each with its answer.
std::string answers(const Report& report, const Diagnosis& found);
std::string timeline(const Report& report, const Diagnosis& found);
std::string stage_table(const Report& report, const Diagnosis& found);
std::string rank_tables(const Report& report, const Diagnosis& found);

}  // namespace rankfold::report_page
