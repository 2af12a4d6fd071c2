"""How MPI is started: a site's settings stand, and ranks that are not connected refuse to run."""

import os
import re
import subprocess
import unittest

from harness import ENVIRONMENT, OPEN_MPI, Case, command

# Prints Open MPI's variables as MPI_Init finds them, and ends there, so the settings need not suit this machine.
SHOW_SETTINGS = r"""
#include <stdio.h>
#include <stdlib.h>
extern char** environ;
int MPI_Init(int* argc, char*** argv) {
  for (char** variable = environ; *variable; ++variable) puts(*variable);
  exit(0);
}
"""
ONE_HOST = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_LOCAL_SIZE": "2"}


@unittest.skipUnless(OPEN_MPI, "the settings are Open MPI's")
class SiteSettings(Case):
    def setUp(self):
        super().setUp()
        self.file("in.txt", "a b a\n")
        self.file("etc/openmpi-mca-params.conf", "")
        self.environment = {name: value for name, value in {**os.environ, **ENVIRONMENT}.items()
                            if not name.startswith("OMPI_MCA_")} | {"HOME": str(self.dir), "TMPDIR": str(self.dir)}
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", self.dir / "show.so"],
                       input=SHOW_SETTINGS.encode(), check=True)

    def start(self, env, **options):
        done = subprocess.run(command("wordcount", "in.txt", **options), cwd=self.dir, env=self.environment | env,
                              capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def settings(self, site="", user="", **env):
        self.file("etc/openmpi-mca-params.conf", site)
        self.file(".openmpi/mca-params.conf", user)
        shown = self.start({"OPAL_SYSCONFDIR": str(self.dir / "etc"), "LD_PRELOAD": "./show.so", **env}).stdout
        return dict(re.findall(r"^OMPI_MCA_(\w+)=(.*)", shown, re.MULTILINE))

    def test_one_host_skips_the_search_for_networks(self):
        for site in ("", "pml = ^ucx\nbtl = ^uct,openib\nmtl = ^ofi\n# pml = ucx\n"):
            self.assertEqual(self.settings(site, **ONE_HOST), {"pml": "ob1", "osc": "^ucx"})
            self.assertEqual(self.settings(site)["btl"], "self")
        self.assertNotIn("pml", self.settings(**ONE_HOST | {"OMPI_COMM_WORLD_SIZE": "4"}))

    def test_the_installed_file_is_found(self):
        # Without it, nothing would be known of the site, and nothing would be chosen.
        self.file(".openmpi/mca-params.conf", "pml =\nbtl =\nmtl =\n")
        self.assertIn("OMPI_MCA_pml=ob1\n", self.start({"LD_PRELOAD": "./show.so"}).stdout)

    def test_a_choice_of_transport_stands(self):
        for choice in ("pml = ucx\nbtl = self\n", "btl=self", "pml = ^cm, ob1", "btl = ^vader", "mtl = psm2 # Omni-Path",
                       "--mca pml ucx"):
            self.file("own.conf", choice)
            for where in ({"site": choice}, {"user": choice}, {"OMPI_MCA_mca_base_param_files": "none.conf,own.conf"},
                          {"OMPI_MCA_mca_base_envar_file_prefix": "own.conf"}):
                for launch in ({}, ONE_HOST):
                    self.assertFalse({"pml", "btl"} & self.settings(**where, **launch).keys(), (choice, where, launch))

    def test_the_environment_overrules_the_user_and_the_user_the_site(self):
        self.assertEqual(self.settings(site="pml = ucx", user="pml = ^ucx")["pml"], "ob1")
        self.assertNotIn("pml", self.settings(user="btl = ^tcp", OMPI_MCA_btl="self"))
        self.assertEqual(self.settings(OMPI_MCA_pml="^ucx")["pml"], "^ucx")

    def test_other_settings_stand(self):
        settings = self.settings(f"osc = ucx\norte_tmpdir_base = {self.dir}/etc\n")
        self.assertNotIn("osc", settings)
        self.assertEqual(os.path.dirname(settings["orte_tmpdir_base"]), f"{self.dir}/etc")
        self.assertNotIn("ess_singleton_isolated", self.settings("ess_singleton_isolated = 0"))

    def test_a_job_runs_on_the_transport_in_the_file(self):
        self.file(".openmpi/mca-params.conf", "btl = self,tcp\nbtl_tcp_if_include = lo\nbtl_base_verbose = 100\n")
        done = self.start({}, ranks=2)
        self.assertIn("a\t2\n", done.stdout)
        self.assertRegex(done.stderr, "btl: ?tcp.*connect")


class Launchers(Case):
    def test_no_library_is_loaded_from_the_working_folder(self):
        self.file("libz.so.1", "not a library")
        self.file("libstdc++.so.6", "not a library")
        self.assertIn("a\t2\n", self.output("wordcount", self.file("in.txt", "a b a\n")))

    def test_the_mpirun_of_another_mpi(self):
        other = {"PMI_SIZE": "4", "MPI_LOCALNRANKS": "4", "OMPI_MCA_ess_singleton_isolated": "1"} if OPEN_MPI else {
            "OMPI_COMM_WORLD_SIZE": "4"}
        self.assertIn("mpirun launched 4 ranks, but MPI sees 1",
                      self.error("wordcount", self.file("in.txt", "a\n"), env=other))


if __name__ == "__main__":
    unittest.main()
