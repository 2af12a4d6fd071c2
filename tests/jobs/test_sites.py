"""The links of HTML, and those that site generators and wikis add to Markdown."""

import unittest

from harness import Case, rows


class Generators(Case):
    def links(self, pages):
        for name, text in pages.items():
            self.file("site/" + name, text)
        return [tuple(row) for row in rows(self.same_everywhere("links", "site", ranks=[3]))]

    def test_the_indented_blocks_of_mkdocs(self):
        text = ('!!! note\n\n    See [b](b.md).\n\n    ??? tip "More"\n\t\t[c](c.md)\n\n            [code](a.md)\n\n'
                '=== "Tab"\r\n\r\n    [d](d.md)\n\nText.\n\n    [code](a.md)\n\n```\n!!! note\n    [code](a.md)\n```\n')
        self.assertEqual(self.links({"a.md": text, "b.md": "", "c.md": "", "d.md": ""}),
                         [("a.md", "b.md"), ("a.md", "c.md"), ("a.md", "d.md")])

    def test_the_front_pages_and_references_of_hugo(self):
        text = '[docs](docs/) [b]({{< ref "b" >}}) [c]({{% relref "/docs/b.md#top" %}}) [d]({{<ref docs>}}) `{{< ref "b" >}}`'
        self.assertEqual(self.links({"a.md": text, "docs/_index.md": "[b](b.md)", "docs/b.md": "", "_drafts/c.md": "[a](/a.md)"}),
                         [("a.md", "docs/_index.md"), ("a.md", "docs/b.md"), ("a.md", "docs/b.md"), ("a.md", "docs/_index.md"),
                          ("docs/_index.md", "docs/b.md")])

    def test_wiki_links(self):
        pages = {"a.md": "[[b]] [[my note|text]] [[y/B#part]] [[gone]] `[[b]]`", "b.md": "", "x/My-Note.md": "[[b]] [[a]]",
                 "x/b.md": "", "x/y/b.md": ""}
        self.assertEqual(self.links(pages), [("a.md", "b.md"), ("a.md", "x/My-Note.md"), ("a.md", "x/y/b.md"),
                                             ("x/My-Note.md", "x/b.md"), ("x/My-Note.md", "a.md")])
        self.assertIn("left out 1 broken link, from 'a.md' to 'gone'", self.launch("links", "site").stderr)

    def test_lists_nest_2000_deep(self):
        self.assertEqual(self.links({"a.md": "- " * 2000 + "[a](a.md)\n\n" + "1.5 " * 5000}), [("a.md", "a.md")])
        self.file("site/a.md", "a\n\n" + "1. > - " * 2000 + "a")
        self.assertIn("line 3 has a list item more than 4000 columns in", self.error("links", "site"))


class Html(Case):
    def test_what_is_a_link_and_what_only_looks_like_one(self):
        no = "<a href=no.html>"
        cases = (
            "<A class=x HREF = 'b.html' href=no.html>", '<a title=">"href="b&period;html?x=&quot;">', "<area/href=&#98;.html>",
            f"<!-- {no} -- > {no} ---><a href=b.html>", f"<!--><a href=b.html><!--{no}--!>",
            f"<? {no}</ {no}1 < 2<a href=b.html>",
            f"<p title='{no}'></a href=no.html><abbr href=no.html><a href=b.html>",
            f"<script>{no}</scripts>{no}</SCRIPT ><a href=b.html>",
            f"<script><!-- <script></script>{no}--></script><a href=b.html>", "<script><!--</script><a href=b.html>",
            f"<style>{no}</style><textarea>{no}</textarea><title/>{no}</title><noscript><a href=b.html></noscript>",
            f"<template><template></template>{no}</template><a href=b.html>",
            f"<svg><title/><![CDATA[ > {no} ]]><a xlink:href='b.html'/></svg>",
            "<a href=../b.html><base href=x/><base href=x/y/>", f"<a href=b.html><plaintext></plaintext>{no}",
            "<a href=b.html><a href='no.html", f"<a href='b.html#{'é' * 5000}&amp;'>")
        for name, text in ("b", ""), ("no", ""), *((f"{number:02}", text) for number, text in enumerate(cases)):
            self.file(f"site/{name}.html", text)
        self.assertEqual(rows(self.output("links", "site")), [[f"{number:02}.html", "b.html"] for number in range(len(cases))])


if __name__ == "__main__":
    unittest.main()
