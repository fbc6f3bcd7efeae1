"""Signing in, Now and Sources in Chromium, at 390 px and in Chinese."""

import threading
import time

import pytest
from selenium.webdriver.common.by import By

from tests.world.programs import TRIGGER_TOKEN, eventually, free_port
from tests.world.server import Answer

METRO, QUAKE, ROCKET = "青岚市地铁5号线今日开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"
SMALL_TARGETS = """
return [...document.querySelectorAll("a, button, summary, input:not([type=hidden])")]
  .filter((e) => e.checkVisibility()).map((e) => e.closest("label") ?? e)
  .filter((e) => Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML)"""
# Paints each badge's colours on a canvas, since its background is translucent.
CONTRASTS = """
const pen = document.createElement("canvas").getContext("2d");
const card = document.querySelector(".card");
function light(...colours) {
  for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
return ["held", "posted", "failed", "filtered"].map((state) => {
  const badge = Object.assign(document.createElement("span"), { className: `badge ${state}` });
  const style = getComputedStyle(card.appendChild(badge));
  const behind = light(getComputedStyle(card).backgroundColor, style.backgroundColor);
  const ratio = light(style.color) / behind;
  return Math.max(ratio, 1 / ratio);
})"""


class Phone:
    def __init__(self, browser, width=390):
        self.browser, self.width = browser, width
        screen = {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": True}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        language = {"userAgent": "a phone", "acceptLanguage": "zh-CN,en"}
        browser.execute_cdp_cmd("Emulation.setUserAgentOverride", language)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return " ".join(self.browser.execute_script(script, selector).split())

    def shows(self, text, selector="body"):
        eventually(lambda: text in self.text(selector))

    def sign_in(self, address):
        self.browser.get(address)
        self.find("#token").send_keys(f"{TRIGGER_TOKEN}\n")
        self.shows("退出")

    def run(self):
        eventually(self.find("button[name=run]").is_enabled)
        self.find("button[name=run]").click()

    def fits(self):
        width = self.browser.execute_script("return document.documentElement.scrollWidth")
        assert width == self.width
        assert self.browser.execute_script(SMALL_TARGETS) == []


@pytest.fixture
def phone(world, browser):
    world.now = time.time()
    world.settings["language"] = "en"  # so the Chinese is by the browser's wish
    return Phone(browser)


def test_a_link_leads_through_signing_in_to_a_failing_source_and_its_fix(world, phone):
    world.source("weibo", "weibo", Answer(status=403))
    world.hot_list(METRO, name="other", label="别处热榜")
    world.settings["feeds"] = {"key": "a+b"}
    world.run()
    url, browser = world.serve().url, phone.browser
    browser.get(f"{url}/sources")
    phone.find("#token").send_keys("wrong\n")
    phone.shows("令牌不正确")
    phone.fits()
    phone.find("#token").send_keys(f"{TRIGGER_TOKEN}\n")
    phone.shows("微博 故障", "main li")
    assert browser.current_url == f"{url}/sources"
    assert all(text in phone.text("main li .next") for text in ("下一步", "cookie"))
    phone.fits()
    for scheme in ("dark", "light"):
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        assert min(browser.execute_script(CONTRASTS)) >= 4.5
    for path, text in (
        ("/", "部分功能异常"),
        ("/feeds", "main.rss?key=a%2Bb"),
        ("/sorces", "找不到"),
    ):
        browser.get(url + path)
        phone.shows(text)
        phone.fits()
    phone.find("button.plain").click()
    phone.shows("访问令牌")


def test_now_follows_its_passes_through_a_kill_and_a_restart(world, phone):
    world.settings["server"]["port"] = free_port()
    world.settings["lease_seconds"] = 5
    world.channel["max_per_day"] = 2
    world.hot_list(METRO)
    service = world.serve()
    phone.sign_in(service.url)
    phone.shows("尚未运行", "h1")
    phone.run()
    phone.shows("已发送 1", "#progress .result")
    assert phone.text("h1") == "运行正常"
    assert all(text in phone.text("#figures") for text in ("已发送 1", "1 / 2", "现在还可发 1 条"))

    # The pass is killed after its post, while it tells the operator of a failing source.
    world.hot_list(METRO, QUAKE, ROCKET)
    answer, alerting = world.telegram.answer, threading.Event()

    def hang_at_the_alert(call):
        if call.form.get("chat_id") == world.settings["alerts"]["chat"]:
            alerting.set()
            world.telegram.closing.wait()
        return answer(call)

    service.stop()
    phone.run()
    phone.shows("这一轮没有开始", "#progress")
    world.source("blog", "feed", Answer(status=404))
    world.settings["alerts"] |= {"after_failures": 1, "source_down_hours": 0}
    world.telegram.answer = hang_at_the_alert
    service = world.serve()
    phone.run()
    assert alerting.wait(60)
    service.process.kill()
    phone.shows("连接断开了", "#progress")
    world.telegram.answer = answer
    world.settings["sources"].pop()
    world.serve()
    phone.shows("上一轮被中断", "h1")
    assert "已中断 新增 2 已发送 1" in phone.text("#passes li")
    assert all(text in phone.text("#figures") for text in ("新条目 3", "已发送 2", "2 / 2"))
    assert len(world.telegram.headlines()) == 2
    phone.fits()

    phone.run()
    phone.shows("已发送 0", "#progress .result")
    assert phone.text("#outcome") == "1 条等待新额度（max_per_day）"
    phone.fits()
