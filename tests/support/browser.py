"""Opens the pages that jobs write in headless Chromium."""

import importlib.util
import os
import shutil
import unittest

from harness import Case

HAS_BROWSER = shutil.which("chromium") and shutil.which("chromedriver") and importlib.util.find_spec("selenium")


@unittest.skipUnless(HAS_BROWSER, "needs chromium, chromium-driver and python3-selenium")
class BrowserCase(Case):
    @classmethod
    def setUpClass(cls):
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service

        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                     "--disable-component-update", "--disable-sync", "--window-size=1000,800",
                     *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        # A script's error shows here, and so does any request, which the pages' policy forbids.
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"], [])

    def element(self, name):
        return self.browser.find_element("id", name)

    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        """Also of elements that are folded away or out of view."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent.trim())", selector)

    def visit(self, name):
        self.browser.get((self.dir / name).as_uri())

    def use_phone(self):
        """Until the test ends, the screen is that of an upright phone, and takes touches."""
        send = self.browser.execute_cdp_cmd
        send("Emulation.setDeviceMetricsOverride", {"width": 375, "height": 667, "deviceScaleFactor": 2, "mobile": True})
        send("Emulation.setTouchEmulationEnabled", {"enabled": True})
        self.addCleanup(send, "Emulation.clearDeviceMetricsOverride", {})
        self.addCleanup(send, "Emulation.setTouchEmulationEnabled", {"enabled": False})

    def touch(self, *steps):
        """Each step has the point (x, y) of every finger. They go down at the first step, and up after the last."""
        for number, points in enumerate([*steps, ()]):
            kind = "touchStart" if number == 0 else "touchMove" if points else "touchEnd"
            self.browser.execute_cdp_cmd(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})
