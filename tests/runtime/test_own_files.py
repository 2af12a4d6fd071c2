"""No file that a job writes is one that it reads."""

import unittest

from harness import Case


class ReadAgainstWritten(Case):
    def refusal(self, *args, code=1, ranks=1):
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        message = self.error(*args, code=code, ranks=ranks)
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)
        return message

    def test_the_config_is_never_replaced(self):
        self.file("in.csv", "id,text,lon,lat\n1,a b,0,0\n")
        self.file("c.json", "quiet = true\n")
        (self.dir / "link.json").symlink_to("c.json")
        count = ("count", "in.csv", "--key", "id")
        for number, job in enumerate(((*count, "-o"), (*count, "--report"), (*count, "--plan"), (*count, "--checkpoint"),
                                      ("bloom", "in.csv", "--save"), ("generate", "users", "--rows", 1, "-o"),
                                      ("geowords", "in.csv", "--places", "in.csv", "-o", "/dev/null", "--map"))):
            self.assertIn("also the job's --config", self.refusal(
                *job, ("c.json", "link.json")[number % 2], "--config", "./c.json", ranks=1 + number % 3))

    def test_a_script_or_a_list_is_never_replaced(self):
        self.file("in", "a\n")
        self.file("m.json", "cat\n")
        for option in ("-o", "--report", "--plan", "--checkpoint"):
            self.assertIn("commands names this file", self.refusal("pipe", "in", "--mapper", "sh m.json", option, "m.json"))
            self.assertIn("also an input", self.refusal("wordcount", "in", "--stop-words", "m.json", option, "m.json"))

    def test_the_names_of_a_checkpoint_are_its_own(self):
        job = ("bloom", self.file("in", "a\n"), "--checkpoint", "c.h5")
        for options in (("--save", "c.part7.h5"), ("--save", "s.h5", "-o", "c.h5.lock"), ("--save", "s.h5", "--plan", "c.h5")):
            self.assertIn("--checkpoint uses this name", self.refusal(*job, *options, code=2))
        self.assertIn("name of this input", self.refusal("wordcount", self.file("c.part2.h5", "a\n"), *job[2:], code=2))
        self.output(*job, "--save", "c.parts.h5")


if __name__ == "__main__":
    unittest.main()
