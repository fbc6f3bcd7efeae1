"""Finding an event and reading why it was not posted, in Chromium at 390 px and in Chinese."""

import re
import time

from selenium.webdriver.common.by import By

from tests.service.console.test_now_on_a_phone import Phone

METRO, REWORDED, QUAKE = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了", "澄川县发生4.8级地震"
ROCKET, ECHO = "星槎三号卫星发射成功", "星槎三号卫星总设计师谈研制历程"


def test_finding_an_event_and_reading_its_reason_and_ranks(world, browser):
    world.now = time.time() - 4 * 3600
    world.channel |= {"min_score": 0.5}
    for titles in (
        [ROCKET, METRO, QUAKE],
        [ROCKET, QUAKE],
        [ROCKET, QUAKE, REWORDED, METRO],
        [QUAKE, ROCKET, REWORDED, METRO, ECHO],
    ):
        world.hot_list(*titles)
        world.run(hours_later=1)
    phone = Phone(browser)
    phone.sign_in(f"{world.serve().url}/events")
    phone.fits()

    phone.find("input[name=q]").send_keys("五号线 青岚\n")
    phone.shows(f"匹配的条目： {REWORDED}")
    assert QUAKE not in phone.text("main")
    assert "weibo" not in phone.text(".rows")
    assert "微博 当前 #3 · 最高 #2" in phone.text(".rows")
    phone.find("a.title").click()
    phone.shows(METRO, "h1")
    phone.fits()
    before, after = (line.rect for line in browser.find_elements(By.TAG_NAME, "polyline"))
    assert before["x"] + before["width"] + 50 < after["x"]

    browser.get(browser.current_url.rpartition("/")[0] + "?q=卫星 历程")
    phone.find("a.title").click()
    phone.shows(ECHO, "h1")
    assert "word" not in phone.text(".card")
    verdict = phone.find(".verdict")
    assert verdict.rect["y"] + verdict.rect["height"] < 844
    assert "下一步" in verdict.text
    assert not re.search(r"[=×]|\d\.\d\d", verdict.text)
    phone.find(".verdict summary").click()
    assert "×" in verdict.text
    phone.fits()
    verdict.find_element(By.LINK_TEXT, ROCKET).click()
    phone.shows(ROCKET, "h1")
    assert "已发送" in phone.text(".verdict")
