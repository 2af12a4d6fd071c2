"""The usual way to read a dump in Python: one process parses the XML, and a pool gives the articles to mwparserfromhell.

Usage: wiki_script.py words|ranks DUMP OUTPUT PROCESSES
"""

import collections
import multiprocessing
import re
import sys
from collections.abc import Iterator
from xml.etree import ElementTree

import mwparserfromhell

WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
DAMPING = 0.85


def articles(path: str, redirects: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each article's title and wikitext. It fills `redirects` on the way."""
    for _, page in ElementTree.iterparse(path):
        if not page.tag.endswith("}page"):
            continue
        title, redirect = page.findtext("{*}title"), page.find("{*}redirect")
        if redirect is not None:
            redirects[title] = redirect.get("title")
        elif page.findtext("{*}ns") == "0":
            yield title, page.findall("{*}revision")[-1].findtext("{*}text")
        page.clear()


def words_of(article: tuple[str, str]) -> collections.Counter:
    return collections.Counter(WORD.findall(mwparserfromhell.parse(article[1]).strip_code().lower()))


def links_of(article: tuple[str, str]) -> tuple[str, set[str]]:
    links = mwparserfromhell.parse(article[1]).ifilter_wikilinks()
    titles = (" ".join(str(link.title).partition("#")[0].replace("_", " ").split()) for link in links)
    return article[0], {title[:1].upper() + title[1:] for title in titles}


def ranks_of(links: dict[str, set[str]], redirects: dict[str, str]) -> dict[str, float]:
    targets = {page: [target for target in {redirects.get(title, title) for title in titles} if target in links]
               for page, titles in links.items()}
    ranks = dict.fromkeys(links, 1 / len(links))
    for _ in range(30):
        stranded = sum(ranks[page] for page in links if not targets[page])
        following = dict.fromkeys(links, (1 - DAMPING + DAMPING * stranded) / len(links))
        for page, linked in targets.items():
            for target in linked:
                following[target] += DAMPING * ranks[page] / len(linked)
        ranks = following
    return ranks


def main(job: str, dump: str, output: str, processes: str) -> None:
    redirects = {}
    with multiprocessing.Pool(int(processes)) as pool:
        if job == "words":
            result = collections.Counter()
            for counts in pool.imap_unordered(words_of, articles(dump, redirects), 8):
                result.update(counts)
        else:
            links = dict(pool.imap_unordered(links_of, articles(dump, redirects), 8))
            result = ranks_of(links, redirects)
    with open(output, "w", encoding="utf-8") as file:
        file.write("word\tcount\n" if job == "words" else "page\trank\n")
        file.writelines(f"{key}\t{value}\n" for key, value in sorted(result.items(), key=lambda row: (-row[1], row[0])))


if __name__ == "__main__":
    main(*sys.argv[1:])
