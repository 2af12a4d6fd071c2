#include "counts.h"

#include <sys/resource.h>

#include <cstdio>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace meter {
namespace {

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

// A path need not be UTF-8, so each of its bytes becomes one character.
std::string json_path(const std::string& path) {
  std::ostringstream out;
  out << '"' << std::hex << std::setfill('0');
  for (const char byte : path) out << "\\u" << std::setw(4) << int{static_cast<unsigned char>(byte)};
  out << '"';
  return out.str();
}

template <class Range, class Write>
void write_list(std::ostream& out, const Range& items, const Write& write) {
  const char* separator = "";
  out << '[';
  for (const auto& item : items) {
    out << std::exchange(separator, ",");
    write(item);
  }
  out << ']';
}

}  // namespace

Usage Usage::now() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return {seconds(used.ru_utime) + seconds(used.ru_stime), seconds(used.ru_stime),
          used.ru_minflt + used.ru_majflt, used.ru_nvcsw + used.ru_nivcsw};
}

void Counts::save(const std::string& path) const {
  const std::string draft = path + ".draft";
  std::ofstream out(draft);
  const auto field = [&](const char* name, auto value) { out << '"' << name << "\":" << value << ','; };
  out << '{';
  field("messages_sent", messages_sent);
  field("messages_received", messages_received);
  field("bytes_sent", bytes_sent);
  field("bytes_received", bytes_received);
  field("collectives", collectives);
  field("stats", stats);
  field("bytes_from_bzip2", bytes_from_bzip2);
  field("cpu_seconds", Usage::now().cpu_seconds);
  field("job_cpu_seconds", at_end.cpu_seconds - at_start.cpu_seconds);
  field("job_system_seconds", at_end.system_seconds - at_start.system_seconds);
  field("page_faults", at_end.page_faults - at_start.page_faults);
  field("switches", at_end.switches - at_start.switches);
  out << "\"peers\":";
  write_list(out, peers, [&](int peer) { out << peer; });
  out << ",\"renames\":";
  write_list(out, renames, [&](const auto& names) {
    out << '[' << json_path(names.first) << ',' << json_path(names.second) << ']';
  });
  out << ",\"files\":";
  write_list(out, files, [&](const auto& entry) {
    const auto& [name, file] = entry;
    out << '[' << json_path(name) << ',' << file.opens << ',' << file.bytes_read << ',';
    write_list(out, file.writes,
               [&](const auto& range) { out << '[' << range.first << ',' << range.second << ']'; });
    out << ']';
  });
  out << "}\n";
  out.close();
  if (!out || std::rename(draft.c_str(), path.c_str()) != 0) std::perror(path.c_str());
}

}  // namespace meter
