// Finds the article that each link of a wiki leads to, by joins on titles.
//
// An article goes by a Name: its number for a job on the graph, or its title for a list of links. A title is
// "settled" once the Name that it leads to is known. Articles are settled from the start, and redirects in
// rounds. Each round joins the target of every open redirect with the titles. A redirect to a settled title
// is then settled, one to no title is dropped, and one to an open redirect takes over that one's target. So
// each round halves every chain, and a round that closes no redirect leaves only loops.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "rankfold/base/units.h"
#include "rankfold/graph/build/grouping.h"
#include "rankfold/graph/wiki/wiki_pages_step.h"
#include "rankfold/shuffle/join/join_now.h"

namespace rankfold {

template <class Name>
class LinkResolver {
 public:
  using NameOf = std::function<Name(const WikiArticle&)>;

  LinkResolver(Context& context, WikiPagesStep& pages, NameOf name_of)
      : context_(context), pages_(pages), name_of_(std::move(name_of)) {}

  // Collective. Empties the pages. Calls f(source, target) once for each different link, in order, in the
  // segments of `outlet`.
  template <class F>
  void for_each_link(Outlet& outlet, F f) {
    settle_titles();
    join_links();
    std::uint64_t count = 0;
    std::string last;
    for_each_sorted_bucket(context_, links_, outlet, [&](std::size_t /*bucket*/, SortedCursor& cursor) {
      for (; !cursor.at_end(); cursor.advance()) {
        const std::string_view link = framing::joined(cursor.record());
        if (link == last) continue;
        last = link;
        Decoder in(link);
        const auto [source, target] = decode<Form::kKeyTail, std::pair<Name, Name>>(in);
        f(source, target);
        ++count;
      }
    });
    report(count);
  }

 private:
  using Title = std::string_view;
  // What a title leads to: the next title if it is open, or else none and the article.
  using Lead = std::pair<Title, Name>;

  void settle_titles() {
    World& world = context_.world;
    settled_.reset();
    open_.reset();
    pages_.for_each_article(
        [&](const WikiArticle& article) { settled_.add(article.title, Lead({}, name_of_(article))); });
    articles_ = world.sum(settled_.count());
    pages_.take_redirects([&](Title title, Title target) { open_.add(title, Lead(target, {})); });
    redirects_ = world.sum(open_.count());
    for (std::uint64_t open = redirects_; open > 0;) {
      follow_open_redirects();
      if (const std::uint64_t before = std::exchange(open, world.sum(open_.count())); open == before) break;
    }
    open_.reset();
  }

  // The open redirects are the right side, since after the first round they are few enough to broadcast.
  void follow_open_redirects() {
    World& world = context_.world;
    const auto titles = [&](RecordStore& side) {
      const auto add = [&](const Record& record) { side.add_encoded(record); };
      read_records(world, settled_, add);
      take_records(world, open_, add);
    };
    const auto targets = [&](RecordStore& side) {
      read_records(world, open_, [&](const Record& redirect) {
        Decoder in(framing::joined(redirect));
        const auto [title, target] = decode<Form::kKey, std::pair<Title, Title>>(in);
        side.add(target, title);
      });
    };
    join_now(context_, JoinKind::kInner, titles, settled_.bytes() + open_.bytes(), targets,
             [&](std::span<const Match> matches) {
               for (const Match& match : matches) {
                 Decoder in(match.left.value);
                 const auto lead = decode<Form::kKeyTail, Lead>(in);
                 (lead.first.empty() ? settled_ : open_).add(match.right, lead);
               }
             });
  }

  void join_links() {
    const auto links = [&](RecordStore& side) {
      pages_.take_articles([&](const WikiArticle& article) {
        const Name source = name_of_(article);
        for_each_ended_line(article.links, [&](Title target) {
          side.add(target, source);
          ++written_;
        });
      });
    };
    links_.reset_for_sorting(context_.world);
    join_now(context_, JoinKind::kInner, links, pages_.article_bytes(), emptying(context_.world, settled_),
             [&](std::span<const Match> matches) {
               for (const Match& match : matches) {
                 Decoder source(match.left.value);
                 Decoder lead(match.right);
                 links_.add(decode<Form::kKeyTail, Name>(source), decode<Form::kKeyTail, Lead>(lead).second);
               }
               matched_ += matches.size();
             });
  }

  void report(std::uint64_t own_links) const {
    World& world = context_.world;
    context_.progress.note(fmt::format("found {} in {}, with {}", format_count(world.sum(own_links), "link"),
                                       format_count(articles_, "article"),
                                       format_count(redirects_, "redirect")));
    if (const std::uint64_t lost = world.sum(written_) - world.sum(matched_); lost > 0)
      context_.progress.note(fmt::format("left out {} to no article", format_count(lost, "link")));
  }

  Context& context_;
  WikiPagesStep& pages_;
  NameOf name_of_;
  // Both hold a Lead under each title.
  RecordStore settled_{context_.pool};
  RecordStore open_{context_.pool};
  RecordStore links_{context_.pool};  // A target under each source. Redirects may have made repeats.

  // Of all ranks.
  std::uint64_t articles_ = 0;
  std::uint64_t redirects_ = 0;
  // This rank's links before the join, and after it.
  std::uint64_t written_ = 0;
  std::uint64_t matched_ = 0;
};

}  // namespace rankfold
