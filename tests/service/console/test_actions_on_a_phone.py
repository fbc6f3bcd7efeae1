"""Review and a digest's page in Chromium, 390 px wide and in Chinese."""

import threading
import time

import pytest
from selenium.webdriver.common.by import By

from tests.world.programs import TRIGGER_TOKEN, eventually
from tests.world.telegram import refusal

TITLES = [
    "青岚市地铁5号线今日开通",
    "澄川县发生4.8级地震",
    "望舒银行降息",
    "星槎三号卫星发射成功",
    "沿海三县海堤加固工程完工",
    "东屿大桥限行调整",
    "云岭图书馆延长开放时间",
    "临溪机场新航站楼启用",
]
# The page's own form, sent by script and then by the button, as no driver taps fast enough.
DOUBLE_TAP = """
const [button] = arguments, body = new URLSearchParams(new FormData(button.form));
fetch(button.form.getAttribute("action"), { method: "POST", body, redirect: "manual" })
  .then(() => button.click());
"""


class Phone:
    def __init__(self, browser, service):
        self.browser, self.url = browser, service.url
        metrics = {"width": 390, "height": 700, "deviceScaleFactor": 1, "mobile": True}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(f"{self.url}/login?lang=zh")
        browser.find_element(By.ID, "token").send_keys(f"{TRIGGER_TOKEN}\n")
        self.shows("运行一轮")

    def shows(self, *texts, within="body"):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        eventually(lambda: all(t in self.browser.execute_script(script, within) for t in texts))
        assert self.browser.execute_script("return document.documentElement.scrollWidth") <= 390

    def control(self, text, beside=""):
        row = f"//li[contains(., '{beside}')]" if beside else ""
        return self.browser.find_element(By.XPATH, f"{row}//*[text()='{text}'][not(self::span)]")

    def double_tap(self, text, beside=""):
        self.browser.execute_script(DOUBLE_TAP, self.control(text, beside))

    def is_in_sight(self, selector):
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().top"
        return 0 <= self.browser.execute_script(script, selector) < 700


@pytest.fixture
def held(world):
    world.now = time.time() - 600
    world.settings |= {"search": [], "models": []}
    world.channel |= {"min_score": 99, "max_first_pass": 0}
    world.hot_list("栖霞湖水位回落")
    world.run()
    world.hot_list(*TITLES)
    world.run()


def test_review(world, held, browser):
    del world.settings["alerts"]
    phone = Phone(browser, world.serve())
    browser.get(f"{phone.url}/review")
    first, second, *_, sixth, seventh, _ = (
        link.text for link in browser.find_elements(By.CSS_SELECTOR, "a.title")
    )
    phone.double_tap("忽略", sixth)
    phone.shows("已经忽略过了", sixth, within=".receipt")
    phone.shows(seventh, within="#row-6")
    eventually(lambda: phone.is_in_sight("#row-6") and not phone.is_in_sight("#row-1"))
    assert phone.is_in_sight(".receipt")
    phone.control("撤销").click()
    phone.shows("已恢复", sixth, within=".receipt")

    may_answer = threading.Event()
    world.telegram.faults = [lambda call: may_answer.wait(30) and world.telegram.handle(call)]
    phone.double_tap("仍然发送", first)
    phone.shows("仍然发送", first, within=".receipt[data-pending]")
    may_answer.set()
    phone.shows("已发送", first, within=".receipt")
    assert world.telegram.headlines() == [first]

    phone.control(second).click()
    phone.control("与其他事件合并…").click()
    phone.control("合并…", seventh).click()
    phone.shows("合并这两个事件？", second, seventh)
    phone.double_tap("合并")
    phone.shows("已经合并过了", within=".receipt")
    browser.find_element(By.CSS_SELECTOR, f"input[aria-label='{seventh}']").click()
    phone.double_tap("将所选条目拆为一个事件")
    phone.shows("已经拆出了", within=".receipt")


def test_a_digest(world, held, browser):
    due = time.strftime("%H:%M", time.gmtime(world.now + 120))
    world.settings |= {"timezone": "UTC"}
    world.settings["digests"] = [{"at": due, "needs_approval": True, "max_items": 2}]
    world.run(hours_later=0.1)
    phone = Phone(browser, world.serve())
    browser.get(f"{phone.url}/digests")
    browser.find_element(By.CSS_SELECTOR, "a.title").click()
    browser.find_element(By.CSS_SELECTOR, "#left-out summary").click()
    title = browser.find_element(By.CSS_SELECTOR, "#left-out li a").text
    phone.double_tap("加回简报", title)
    phone.shows("已经在简报中", title, within=".receipt")
    phone.shows(title, within="article")

    world.telegram.intercept = refusal(400, "Bad Request: message is too long")
    browser.execute_script("scrollTo(0, 0)")
    phone.double_tap("批准发送")
    phone.shows("失败", "已经批准过了", "too long", within=".receipt")
    world.telegram.intercept = None
    phone.double_tap("重新发送")
    phone.shows("已发送", within=".receipt")
    [post] = world.telegram.posts_in("@news")
    assert post.text.count(title) == 1
