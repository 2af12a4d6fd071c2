"""Where spills go on nodes with and without disks."""

import subprocess
import unittest

from clusters import ClusterCase, links

DISK, TMPFS, OVERLAY, NFS, LUSTRE, GPFS = 0xEF53, 0x01021994, 0x794C7630, 0x6969, 0x0BD00BD0, 0x47504653
# Gives each folder the type of file system that the variable TYPE_OF_<folder> holds.
PRETEND = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
int statfs(const char* path, struct statfs* system) {
  int result = ((int (*)(const char*, struct statfs*))dlsym(RTLD_NEXT, "statfs"))(path, system);
  char name[4200];
  snprintf(name, sizeof name, "TYPE_OF_%s", path);
  if (getenv(name)) system->f_type = atol(getenv(name));
  return result;
}
"""
SORT = ("sort", "links.tsv", "--key", "target")


class Scratch(ClusterCase):
    def setUp(self):
        super().setUp()
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", self.dir / "types.so"], input=PRETEND.encode(), check=True)
        self.file("links.tsv", links(100000))
        self.sorted = self.output(*SORT)
        for folder in ("job", "site"):
            (self.dir / folder).mkdir()

    def spills(self, *options, job, tmp=TMPFS, var=TMPFS, site=TMPFS, here=DISK):
        """The summary's word on where a sort spilled. `job` is the type of $TMPDIR, and `site` that of $SCRATCH."""
        types = {"job": job, "site": site, "/tmp": tmp, "/var/tmp": var, ".": here}
        done = self.launch(*SORT, "--memory", "1M", *options, env={
            "LD_PRELOAD": "./types.so", "TMPDIR": "job", "SCRATCH": "site",
            **{f"TYPE_OF_{folder}": str(kind) for folder, kind in types.items()}})
        self.assertTrue(self.succeeded(done) == self.sorted)
        self.assertEqual([*self.dir.glob("job/*"), *self.dir.glob("site/*"), *self.dir.glob("rankfold-*")], [])
        return done.stderr.partition("spills went to ")[2].partition("\n")[0]

    def test_a_local_disk_comes_first(self):
        self.assertEqual(self.spills(job=DISK, tmp=DISK), "job")
        for shared in (NFS, LUSTRE, GPFS):
            self.assertEqual(self.spills(job=shared, var=DISK), "/var/tmp")
        self.assertEqual(self.spills(job=LUSTRE, site=DISK), "site")

    def test_a_node_without_a_disk_spills_to_a_shared_folder(self):
        self.assertEqual(self.spills(job=GPFS, site=LUSTRE), "job (shared, GPFS)")
        self.assertEqual(self.spills(job=TMPFS, var=OVERLAY, site=LUSTRE, here=NFS), "site (shared, Lustre)")
        self.assertEqual(self.spills(job=TMPFS, here=NFS), "the working folder (shared, NFS)")

    def test_memory_comes_last(self):
        self.assertEqual(self.spills(job=TMPFS, tmp=OVERLAY), "/tmp")
        self.assertEqual(self.spills(job=TMPFS), "job (in memory)")

    def test_a_named_folder_is_used_whatever_it_is(self):
        self.assertEqual(self.spills("--scratch", "site", job=DISK, site=LUSTRE), "site (shared, Lustre)")

    def test_a_job_that_fits_names_no_folder(self):
        self.assertNotIn("spills went", self.launch(*SORT).stderr)


if __name__ == "__main__":
    unittest.main()
