"""MediaWiki XML is a table of revisions, with the values that Python's XML parser finds."""

import bz2
import csv
import gzip
import json
import lzma
import random
import re
import unittest
from collections import Counter
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

from harness import DATA, Case, needs_data, rows
from peaks import PeakCase

XML_COLUMNS = "id,title,namespace,redirect,revision,timestamp,contributor,comment,bytes,wikitext".split(",")
SPACES = {0: "", 1: "Diskussion", 2: "Benutzer", 14: "Kategorie"}
BITS = ["word", "Straße", "語", "😀", " ", "\n", "\t", "<page>", "<revision>", "</text>", "&", "&amp;", '"', "'", ",", "]]>"]
END = "</mediawiki>\n"


def head(spaces=SPACES, case="first-letter", language="de"):
    names = "".join(f'      <namespace key="{key}" case="{case}">{name}</namespace>\n' for key, name in spaces.items())
    return (f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="{language}">\n'
            f"  <siteinfo>\n    <case>{case}</case>\n    <namespaces>\n{names}    </namespaces>\n  </siteinfo>\n")


def page(title, *revisions, tags="<ns>0</ns>"):
    """Each revision is its wikitext, or its elements."""
    elements = (text if text.startswith("<") else f"<text>{escape(text)}</text>" for text in revisions)
    return f"<page><title>{title}</title>{tags}\n" + "".join(f"<revision>{e}</revision>\n" for e in elements) + "</page>\n"


def dump(*pages):
    return head() + "".join(pages) + END


def spelled(rng, text):
    """One of the ways in which XML may hold the text."""
    way = rng.randrange(8)
    if way == 0:
        return "".join(rng.choice([f"&#{ord(c)};", f"&#x{ord(c):X};", escape(c)]) for c in text)
    if way == 1 and not re.search("<page>|<revision>|]]>", text):
        return f"<!-- <text>no</text> --><![CDATA[{text}]]>"
    return escape(text, {'"': "&quot;", "'": "&apos;"} if way < 5 else {})


def random_text(rng, most):
    return "".join(rng.choices(BITS, k=rng.randrange(most)))


def random_revision(rng, number, is_stub):
    who = rng.choice([f"<username>{spelled(rng, 'U' + random_text(rng, 3))}</username><id>9</id>", "<ip>192.0.2.1</ip>",
                      "<ip>2001:DB8::1</ip>", "<username>NULL</username>", None])
    text = random_text(rng, rng.choice([3, 30, 600]))
    size = f' bytes="{len(text.encode())}"'
    if rng.random() < 0.1:
        content = f'<text{rng.choice([size, ""])} deleted="deleted" />'
    elif is_stub:
        content = f'<text{size} location="tt:{number}" id="{number}" />'
    else:
        content = f'<text{rng.choice([size, ""])} xml:space="preserve">{spelled(rng, text)}</text>'
    elements = [
        f"<id>{number}</id>", "<parentid>3</parentid>",
        f"<timestamp>20{rng.randrange(10, 30)}-02-28T{rng.randrange(24):02}:05:59Z</timestamp>",
        f"<contributor>\n{who}\n</contributor>" if who else '<contributor deleted="deleted" />',
        rng.choice(["", "<minor />"]),
        rng.choice(["", '<comment deleted="deleted" />', f"<comment>{spelled(rng, random_text(rng, 6))}</comment>"]),
        "<model>wikitext</model>", content,
        rng.choice(["", '<content><role>extra</role><model>json</model><text bytes="2">{}</text></content>']), "<sha1/>"]
    if rng.random() < 0.1:
        rng.shuffle(elements)
    return "    <revision>\n      " + "\n      ".join(elements) + "\n    </revision>\n"


def random_dump(seed, pages=60, is_stub=False):
    rng = random.Random(seed)
    upload = "    <upload><timestamp>2001-01-01T00:00:00Z</timestamp><contributor><ip>::1</ip></contributor></upload>\n"
    parts = [head()]
    for number in range(1, pages + 1):
        key = rng.choice([0, 0, *SPACES])
        title = f"{SPACES[key]}{':' * bool(key)}P{number} {rng.choice(BITS[:4] + BITS[10:])}"
        parts.append(f"  <page>\n    <title>{escape(title)}</title>\n    <ns>{key}</ns>\n    <id>{number}</id>\n")
        parts.append(rng.choice(["", "", f"    <redirect title={quoteattr('T & ' + rng.choice(BITS[:4]))} />\n"]))
        parts.append(rng.choice(["", "    <restrictions>edit=sysop</restrictions>\n"]))
        for _ in range(rng.choice([0, 1, 1, 2, 9])):
            parts += [random_revision(rng, len(parts), is_stub), rng.choice(["", "", "", upload])]
        parts.append("  </page>\n")
    return "".join(parts) + "  <logitem><id>1</id><text deleted='deleted'/></logitem>\n" + END


def reference(xml):
    """The columns that need no wikitext reader."""
    def text_in(parent, path):
        return parent.findtext("/".join("{*}" + name for name in path.split("/"))) or None

    table = []
    for element in ElementTree.fromstring(xml).iterfind("{*}page"):
        redirect = element.find("{*}redirect")
        for revision in element.iterfind("{*}revision"):
            content = revision.find("{*}text")
            text = content.text or ""
            size = int(content.get("bytes", len(text.encode())))
            if "deleted" in content.attrib or (size and not text):
                text, size = None, size if "bytes" in content.attrib else None
            table.append(dict(zip(XML_COLUMNS, (
                int(text_in(element, "id")), text_in(element, "title"), int(text_in(element, "ns")),
                None if redirect is None else redirect.get("title"), int(text_in(revision, "id")),
                text_in(revision, "timestamp"), text_in(revision, "contributor/username") or text_in(revision, "contributor/ip"),
                text_in(revision, "comment"), size, text), strict=True)))
    return table


class DumpCase(Case):
    def table(self, *args, **options):
        """The typed rows that select gives."""
        self.output("select", *args, "-o", "out.jsonl", **options)
        path = self.dir / "out.jsonl"
        table = [json.loads(line) for line in path.read_bytes().splitlines()]
        path.unlink()
        return table

    def cells(self, xml, columns, *args):
        return [tuple(row.values()) for row in self.table(self.file("d.xml", xml), "--columns", columns, *args)]

    def agrees(self, xml, *args, **options):
        table = self.table(*args, **options)
        self.assertEqual([{name: row[name] for name in XML_COLUMNS} for row in table], reference(xml), args)
        return table


class Columns(DumpCase):
    def test_rows_are_those_of_the_xml_at_any_rank_count(self):
        for seed, ranks in enumerate((1, 2, 3, 7)):
            xml = random_dump(seed)
            table = self.agrees(xml, self.file("d.xml", xml), "--split-size", "1K", ranks=ranks)
            self.assertEqual(table, self.table("d.xml"))
        self.assertEqual(list(table[0]), [*XML_COLUMNS, "text", "lon", "lat"])

    def test_csv_and_parquet_have_the_same_values(self):
        xml = random_dump(5)
        table = self.table(self.file("d.xml", xml))
        self.output("select", "d.xml", "-o", "d.parquet", "--types", "auto")
        self.assertEqual(self.table("d.parquet"), table)
        self.output("select", "d.xml", "-o", "d.csv")
        with open(self.dir / "d.csv", newline="", encoding="utf-8") as lines:
            self.assertEqual(list(csv.DictReader(lines)),
                             [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in table])

    def test_a_title_of_digits_stays_text(self):
        self.output("select", self.file("d.xml", dump(page("1984", "1"))), "-o", "d.parquet")
        self.assertEqual(self.table("d.parquet", "--columns", "title,text"), [{"title": "1984", "text": "1"}])

    def test_a_page_of_very_many_revisions_is_split(self):
        many = page("Big", *(f"<id>{n}</id><text>{n % 7}</text>" for n in range(30000)), tags="<ns>1</ns><id>8</id>")
        xml = dump(page("A", "a"), many, page("Z", "z"))
        for name in (self.file("d.xml", xml), self.file("d.xml.gz", gzip.compress(xml.encode(), 1))):
            counts = self.output("count", name, "--key", "title,id", "--sum", "bytes", "--split-size", "4K", ranks=3)
            self.assertEqual(rows(counts), [["Big", "8", "30000", "30000"], ["A", "", "1", "1"], ["Z", "", "1", "1"]])

    def test_keys_and_tests_use_the_types(self):
        xml = random_dump(6, is_stub=True)
        expected = Counter((row["contributor"] or "", row["timestamp"][11:13]) for row in reference(xml)
                           if row["namespace"] == 0 and (row["bytes"] or 0) > 9 and row["timestamp"] >= "2015")
        self.output("count", self.file("d.xml", xml), "--key", "contributor", "--let", "h=hour(timestamp)", "--key", "h",
                    "--where", "namespace = 0", "--filter", "bytes > 9", "--where", "timestamp >= 2015-01-01", "-o", "c.csv")
        with open(self.dir / "c.csv", newline="", encoding="utf-8") as lines:
            self.assertEqual({(who, hour): int(count) for who, hour, count in list(csv.reader(lines))[1:]}, expected)

    def test_prose_and_coordinates_come_of_wikitext_alone(self):
        source = "{{coord|41.5|-8.25|display=title}}[[A|b]]"
        models = ["", "<model>wikitext</model>", "<model>proofread-page</model><format>text/x-wiki</format>",
                  "<model>Scribunto</model><format>text/plain</format>"]
        xml = dump(page("A", *(f"{model}<text>{source}</text>" for model in models), '<text deleted="deleted"/>', "<text/>"))
        self.assertEqual(self.cells(xml, "wikitext,text,lon,lat"), [
            *[(source, "b", -8.25, 41.5)] * 3, (source, None, None, None), (None, None, None, None), ("", "", None, None)])

    def test_a_test_of_coordinates_leaves_the_prose_as_it_is(self):
        xml = dump(*(page(f"P{n}", f"w{n}" + "{{coord|1|2|display=title}}" * (n % 9 == 0)) for n in range(900)))
        self.assertEqual(self.cells(xml, "text,lat", "--filter", "lon > 0"), [(f"w{n}", 1) for n in range(0, 900, 9)])

    def test_a_text_is_not_read_unless_its_row_and_column_are_used(self):
        self.file("d.xml", dump(page("A", "a"), page("B", "<text>&nbsp;</text>", tags="<ns>1</ns>")))
        self.assertEqual(self.output("select", "d.xml", "--columns", "title"), "title\nA\nB\n")
        self.assertEqual(self.output("select", "d.xml", "--columns", "text", "--where", "namespace = 0"), "text\na\n")
        self.assertRegex(self.error("count", "d.xml", "--key", "text"), r"d.xml:15: .*'&nbsp;' starts with no escape")

    def test_a_time_with_a_zone_becomes_utc(self):
        xml = dump(page("A", "<timestamp> 2004-05-29T06:20:10+02:00 </timestamp>"))
        self.assertEqual(self.cells(xml, "timestamp,bytes,wikitext"), [("2004-05-29T04:20:10Z", None, None)])

    def test_old_schemas_give_namespaces_and_targets(self):
        xml = dump(page("Diskussion:A", "a", tags=""), page("Star Trek: B", "#Item [[c]]", tags=""),
                   page("C", "was an article", "#weiterleitung: [[d_e#f|g]]", tags="<redirect />"),
                   page("D", "#Redirect[[e]]", "#ПЕРЕНАПРАВЛЕНИЕ [[я]]", tags=""), page("E", "#REDIRECT [[Special:X]]"))
        self.assertEqual(self.cells(xml, "namespace,redirect"),
                         [(1, None), (0, None), (0, None), (0, "D e"), (0, "E"), (0, "Я"), (0, None)])

    def test_each_file_has_its_own_siteinfo(self):
        pages = page("Diskussion:A", "#REDIRECT [[b]]", tags="") + END
        self.file("a.xml", head() + pages)
        self.file("b.xml", head({0: ""}, "case-sensitive", "en") + pages)
        self.assertEqual(rows(self.output("select", "a.xml", "b.xml", "--columns", "namespace,redirect")), [["1", "B"], ["0", "b"]])


class Stubs(DumpCase):
    def test_sizes_are_known_and_texts_missing(self):
        xml = random_dump(7, is_stub=True)
        self.agrees(xml, self.file("d.xml", xml), "--split-size", "1K", ranks=2)

    def test_a_job_that_needs_the_text_is_refused(self):
        for text in ('<text bytes="5" id="1" />', '<text id="1" />', '<text bytes="5" />'):
            self.file("d.xml", dump(page("A", text)))
            self.assertRegex(self.error("count", "d.xml", "--key", "text", "--skip-bad"), "d.xml:12: .*stub dump")
        self.assertIn("stub dump", self.error("select", "d.xml", "--filter", "lat > 0", "-o", "o.csv"))
        self.assertIn("stub dump", self.error("wordcount", "d.xml"))

    def test_a_text_that_the_wiki_has_lost_is_missing(self):
        xml = dump(page("A", "a", '<text bytes="5" sha1="x" />'))
        self.assertEqual(self.cells(xml, "bytes,text"), [(1, "a"), (5, None)])


class Articles(DumpCase):
    XML = dump(page("A", "old", "new alpha"), page("Diskussion:A", "talk", tags="<ns>1</ns>"), page("None"),
               page("R", "#REDIRECT [[A]]", tags='<ns>0</ns><redirect title="A" />'), page("Old", "#REDIRECT [[A]]", tags=""),
               page("B", *["old " * 99] * 30, "new beta"), page("Gone", "old", '<text deleted="deleted" />'))

    def test_they_are_the_last_revisions_of_namespace_0_without_redirects(self):
        self.file("d.xml", self.XML)
        self.assertEqual(rows(self.same_everywhere("wordcount", "d.xml", ranks=(3,))), [["new", "2"], ["alpha", "1"], ["beta", "1"]])
        self.assertEqual(rows(self.output("wordcount", "d.xml", "--where", "title = B")), [["beta", "1"], ["new", "1"]])

    def test_a_checkpoint_tells_them_from_pages_and_revisions(self):
        self.file("d.xml", self.XML)
        for job, label in [("wordcount", "its articles"), ("links", "its pages"), ("select", "its revisions")]:
            self.output(job, "d.xml", "--checkpoint", "state.h5", "--report", "report.json", "-o", "o.csv")
            self.assertIn(f"read d.xml, {label}", (self.dir / "report.json").read_text())

    def test_links_are_followed_through_redirects_that_fail_the_tests(self):
        self.file("d.xml", self.XML.replace("new beta", "new [[r]]"))
        self.assertEqual(rows(self.output("links", "d.xml", "--where", "wikitext ~ new"))[-1], ["B", "A"])

    def test_a_link_may_name_the_wiki_itself(self):
        self.file("d.xml", dump(page("A", "[[de:B]]"), page("B", "b")).replace("<case>", "<dbname>dewiki</dbname><case>"))
        self.assertEqual(rows(self.output("links", "d.xml"))[0], ["A", "B"])

    def test_data_has_neither_words_nor_links(self):
        item = '<model>wikibase-item</model><format>application/json</format><text>{"labels":"[[A]]"}</text>'
        self.file("d.xml", dump(page("A", "[[Q1]]"), page("Q1", item)))
        self.assertEqual(rows(self.output("wordcount", "d.xml")), [["q1", "1"]])
        self.assertEqual(rows(self.output("links", "d.xml")), [["A", "Q1"]])

    def test_a_folder_may_hold_nothing_else(self):
        self.file("d/README", "notes\n")
        self.file("d/part.xml", self.XML)
        self.assertRegex(self.error("wordcount", "d"), "d/README:1: this is not a MediaWiki dump")
        self.assertRegex(self.error("wordcount", self.file("empty.xml", ""), "d/part.xml"), "empty.xml:1: .*cut off")


class Files(DumpCase):
    def test_a_dump_is_found_under_any_name_and_in_any_form(self):
        xml = random_dump(8, pages=25)
        data = xml.encode()
        streams = b"".join(bz2.compress(part) for part in re.split(rb"(?=  <page>)", data))
        forms = {"part": data, "d.csv": data, "d.xml.gz": gzip.compress(data), "d.xml-p1p9.bz2": streams, "d.xz": lzma.compress(data),
                 "windows.xml": b'\xef\xbb\xbf<?xml version="1.0"?>\r\n<!-- saved -->\r\n' + data.replace(b"\n", b"\r\n")}
        for name, content in forms.items():
            self.agrees(xml, self.file(name, content), "--split-size", "2K")
        self.agrees(xml, "-", stdin=data, ranks=2)
        self.agrees(xml, self.file("wide.xml", xml.encode("utf-16")), "--encoding", "utf-16")

    def test_a_dump_needs_no_line_ends(self):
        xml = dump(*(page(f"P{n}", "a b") for n in range(3000))).replace("\n", "")
        self.assertEqual(len(self.cells(xml, "title", "--split-size", "4K")), 3000)

    def test_parts_of_one_wiki_may_be_joined(self):
        parts = dump() + dump(page("A", "a")) + dump() + '<?xml version="1.0"?>' + dump(page("B", "b"))
        self.assertEqual(self.cells(parts, "title"), [("A",), ("B",)])
        self.file("d.xml", parts + head(language="fr") + page("C", "c") + END)
        self.assertIn("another wiki", self.error("count", "d.xml", "--key", "title", "--skip-bad"))

    def test_a_dump_without_pages_has_no_rows(self):
        self.assertEqual(self.output("select", self.file("d.xml", dump()), "--columns", "id,text"), "id\ttext\n")

    def test_its_lines_can_still_be_read(self):
        self.file("d.xml", dump(page("A", "a")))
        self.assertEqual(self.output("select", "d.xml", "--where", "line ~ ^</page"), "line\n</page>\n")
        self.assertIn("siteinfo\t2\n", self.output("wordcount", "d.xml", "--format", "text"))

    def test_other_files_are_refused_for_what_they_are(self):
        for content, cause in [('<?xml version="1.0"?>\n<feed>\n</feed>\n', "d.xml:2: this is not a MediaWiki dump.*no other XML"),
                               (page("A", "a"), "d.xml:1: these are pages of a dump without its start"),
                               (dump("<logitem><id>1</id></logitem>\n" * 9999), "d.xml:11: this is a dump of the wiki's log")]:
            self.assertRegex(self.error("count", self.file("d.xml", content), "--key", "title"), cause)
        self.assertIn("not a MediaWiki dump", self.error("select", self.file("d.csv", "a,b\n"), "--format", "mediawiki"))


class Damage(DumpCase):
    def test_a_dump_is_refused_wherever_it_is_cut(self):
        data = random_dump(9, pages=12).encode()
        rng = random.Random(9)
        marks = [data.index(b"<siteinfo>"), data.index(b"<page>"), data.rindex(b"<page>"), data.rindex(b"<page>") + 3,
                 data.rindex(b"</page>") + 7, data.rindex(b"<revision>"), data.rindex(b"</mediawiki>"), len(data) - 2]
        within_character = data.rindex("語".encode()) + 1
        for number, cut in enumerate([0, 4, 30, *marks, within_character, *rng.sample(range(len(data) - 1), 15)]):
            name = self.file("d.xml.gz", gzip.compress(data[:cut])) if number % 3 == 2 else self.file("d.xml", data[:cut])
            message = self.error("count", name, "--key", "title", "--split-size", "1K", "--skip-bad", ranks=3 if number % 13 == 4 else 1)
            line = data[:cut].rstrip().count(b"\n") + 1
            self.assertRegex(message, rf"{name}:{line}: .*cut (off|short)", cut)

    def test_a_cut_dump_is_not_mended_by_the_next(self):
        self.file("d.xml", head() + page("A", "a") + dump(page("B", "b")))
        self.assertRegex(self.error("count", "d.xml", "--key", "title", "--skip-bad"), "d.xml:14: .*cut off")

    def test_bad_records_have_lines_and_can_be_skipped(self):
        bad = {"not well-formed": "<text>a</txt>", "not an integer": "<id>x</id>", "not a time": "<timestamp>now</timestamp>",
               "no escape": "<text>&#xD800;</text>", "without escapes": "<text>a <b>b</b></text>", "zero bytes": "<text>a\0b</text>",
               "twice": "<id>1</id><id>2</id>", "between": "<minor/>stray", "not valid UTF-8": "<text>\udcff</text>"}

        def write(*revisions):
            self.file("d.xml", dump(page("A", "a", *revisions, "z")).encode(errors="surrogateescape"))

        for cause, elements in bad.items():
            write(elements)
            self.assertRegex(self.error("select", "d.xml", "-o", "o.csv"), f"d.xml:13: .*{cause}.*--skip-bad")
        write(*list(bad.values()) * 40)
        done = self.launch("select", "d.xml", "--skip-bad", "--split-size", "1K", ranks=3)
        self.assertEqual([row[9] for row in rows(done.stdout)], ["a", "z"])
        self.assertIn("skipped 360 bad records", done.stderr)

    def test_the_revisions_of_a_bad_page_are_skipped_with_it(self):
        self.file("d.xml", dump(page("A", "a"), page("B", *["b"] * 300, tags="<ns>none</ns>"), page("C", "c")))
        self.assertRegex(self.error("count", "d.xml", "--key", "title"), "d.xml:14: the record's ns is 'none'")
        done = self.launch("select", "d.xml", "--columns", "title", "--skip-bad", "--split-size", "1K", ranks=2)
        self.assertEqual(done.stdout, "title\nA\nC\n")
        self.assertIn("skipped 1 bad record", done.stderr)
        self.file("d.xml", dump(page("B", *["b"] * 300), page("A", "a")).encode().replace(b">B<", b">\xff<"))
        self.assertEqual(self.output("select", "d.xml", "--columns", "title", "--skip-bad", "--split-size", "1K"), "title\nA\n")

    def test_pages_that_have_lost_a_tag_are_refused(self):
        for first, second, cause in [(page("A", "a"), page("B", "b").replace("<page>", ""), "where a <page> should start"),
                                     (page("A", "a").replace("</page>", ""), page("B", "b"), "no </page>"),
                                     (page("A", "a"), "<revision></revision></page>", "follows the </page>")]:
            text = dump(first, second)
            # With splits of 16 bytes, every record ends a block.
            for options in (["d.xml"], ["d.xml", "--split-size", 16], ["-", "--split-size", 16]):
                self.file("d.xml", text)
                self.assertIn(cause, self.error("count", *options, "--key", "title", stdin=text.encode()))


class Memory(PeakCase):
    def test_long_texts_stay_within_the_budget(self):
        texts = ["word &amp; [[link]] " * 90000, "[[a]]" * 360000, "{{" * 900000]
        self.file("d.xml", dump(page("A", *(f"<text>{text}</text>" for text in texts * 6))))
        counts = self.fits(16, "count", "d.xml", "--key", "title", "--let", "n=length(wikitext) + length(text)", "--sum", "n")
        self.assertEqual(rows(counts)[0][:2], ["A", "18"])

    def test_a_record_of_tags_alone_is_refused_within_it(self):
        self.file("d.xml", dump(page("A", "<a/>" * 500000)))
        self.assertIn("more tags", self.refusal(16, "count", "d.xml", "--key", "title"))


@needs_data
class Wikipedia(DumpCase):
    def test_the_start_of_the_english_dump(self):
        path = DATA / "wikipedia/enwiki-part.xml.bz2"
        table = self.agrees(bz2.decompress(path.read_bytes()), path, ranks=2)
        self.assertEqual(len(table), 206)
        self.assertEqual(sum(row["namespace"] == 0 for row in table), 205)
        self.assertEqual(sum(row["redirect"] is not None for row in table), 100)
        places = {row["title"]: (row["lon"], row["lat"]) for row in table if row["lon"] is not None}
        self.assertEqual(len(places), 11)
        self.assertEqual([places[title] for title in ("Alabama", "Andorra", "Angola")], [(-86.7, 32.7), (1.5, 42.5), (18.5, -12.5)])


if __name__ == "__main__":
    unittest.main()
