"""From what is hot to a word's chart, in Chromium at 360 px."""

import time

from selenium.webdriver.common.by import By

from tests.service.console.test_now_on_a_phone import Phone

METRO, QUAKE, ROCKET = "青岚市地铁5号线今日开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"
HIDDEN_WIDTHS = """
return [...document.querySelectorAll("nav")].map((nav) => nav.scrollWidth - nav.clientWidth)"""


def test_seeing_what_rises_and_then_a_words_chart(world, browser):
    world.now = time.time() - 49 * 3600
    world.hot_list(ROCKET, QUAKE, METRO)
    world.run()
    world.run(hours_later=48)
    world.hot_list(METRO, QUAKE, ROCKET)
    world.run(hours_later=1)
    phone = Phone(browser, width=360)
    phone.sign_in(world.serve().url)

    for language, link, heading in (("English", "Hot", "Hot now"), ("中文", "热点", "当前热点")):
        browser.find_element(By.LINK_TEXT, language).click()
        phone.shows(link, "nav")
        browser.find_element(By.LINK_TEXT, link).click()
        phone.shows(heading, "h1")
        phone.fits()
        assert browser.execute_script(HIDDEN_WIDTHS) == [0, 0]

    browser.find_element(By.LINK_TEXT, "↑ 上升").click()
    phone.shows("上升", ".tabs [aria-current]")
    assert (phone.text(".title"), phone.text(".places")) == (METRO, "微博 #1 ↑2")
    assert QUAKE not in phone.text(".rows")

    browser.find_element(By.PARTIAL_LINK_TEXT, "关键词走势").click()
    phone.find("input[name=q]").send_keys("青岚 地铁\n")
    phone.shows("共 1 个事件")
    bar, gap = (phone.find(f".days {kind}") for kind in ("rect", ".no-pass"))
    assert bar.value_of_css_property("fill") != gap.value_of_css_property("fill")
    assert (bar.rect["height"], bar.rect["x"] < gap.rect["x"]) == (120, True)
    phone.find("summary").click()
    phone.shows("没有运行", "table")
    phone.fits()
    phone.find("a.title").click()
    phone.shows(METRO, "h1")
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
