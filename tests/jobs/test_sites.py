"""The links that site generators and wikis add to Markdown."""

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


if __name__ == "__main__":
    unittest.main()
