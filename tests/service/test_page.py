"""The playground and the dashboard, in headless Chromium. With SCREENSHOTS=DIR, pictures are saved there."""

import os
import shutil

from harness import Case, request, shader, wait_for
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

MARKUP = "<img src=x onerror=document.title=1>"


class Page(Case):
    def setUp(self):
        super().setUp()
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync",
                     "disable-component-update", "disable-dev-shm-usage", "window-size=1280,860", f"user-data-dir={self.root}/profile",
                     "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "no-proxy-server"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        self.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.addCleanup(self.browser.quit)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def await_text(self, selector, text):
        wait_for(lambda: text in self.find(selector).get_attribute("textContent"))

    def type(self, source):
        self.browser.execute_script("document.querySelector('.CodeMirror').CodeMirror.setValue(arguments[0])", source)

    def photograph(self, name):
        if "SCREENSHOTS" in os.environ:
            self.browser.save_screenshot(f"{os.environ['SCREENSHOTS']}/{name}.png")

    def test_page(self):
        self.write({"tokens": "secret tester compile read\n"})
        daemon = self.daemon("--tokens", self.root / "tokens")
        self.browser.get(daemon.url)
        self.await_text("#status", "token")
        self.find("#token").send_keys("secret\n")
        for target, word in ("wgsl", "fn main"), ("spirv-asm", "OpEntryPoint"):
            Select(self.find("#target")).select_by_value(target)
            for index, parameter in reversed(list(enumerate(["pixels", "circle", "albedo"]))):
                Select(self.find("#example")).select_by_index(index)
                self.await_text("#parameters", parameter)
                self.await_text("#output", word)
        self.photograph("playground")

        self.type(shader("missing", f"#warning {MARKUP}\n"))
        self.await_text("#diagnostics", "4:27 error")
        self.assertIn(MARKUP, self.find(".remark.warning").text)
        self.assertEqual(self.browser.find_elements("css selector", ".culprit")[-1].text, "missing")
        self.assertEqual((self.browser.find_elements("css selector", "img"), self.browser.title), ([], "Kiln"))
        self.photograph("diagnostics")

        self.find("#dashboard-link").click()
        points = "return Chart.getChart('latency-chart').data.datasets[0].data.filter(point => point > 0).length"
        wait_for(lambda: daemon.compile(request(shader()), headers={"Authorization": "Bearer secret"}) and
                 self.browser.execute_script(points) >= 4)
        self.await_text("#figures", "Hit rate")
        self.photograph("dashboard")
        loaded = self.browser.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
        self.assertEqual([name for name in loaded if not name.startswith(daemon.url)], [])
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])
