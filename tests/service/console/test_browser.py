"""The console in headless Chromium, against `hotbrief serve`."""

import time

from selenium.webdriver.common.by import By

from tests.world.programs import TRIGGER_TOKEN, eventually

METRO, QUAKE, ROCKET = "青岚市地铁5号线今日开通", "澄川县发生4.8级地震", "星槎三号卫星发射成功"
SCRIPT = '<script>document.title="hit"</script><img src=x onerror=alert(1)>'


def test_an_operators_visit(world, browser):
    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def shows(text):
        return eventually(
            lambda: text in browser.execute_script("return document.body?.innerText ?? ''")
        )

    world.now = time.time()
    world.channel["max_per_day"] = 1
    world.hot_list(METRO, QUAKE, SCRIPT)
    world.run()
    service = world.serve()

    browser.get(f"{service.url}/login?lang=en")
    find("#token").send_keys("wrong\n")
    shows("That is not the token.")
    find("#token").send_keys(f"{TRIGGER_TOKEN}\n")
    shows("All is well")
    assert browser.execute_script("return document.cookie") == ""
    browser.get_log("browser")  # the refusal above

    world.hot_list(ROCKET)
    find("button[name=dry_run]").click()
    assert "new 1" in find("#progress .result").text
    assert "deliver" in find("#progress .line").text
    assert (world.telegram.headlines(), world.decisions(ROCKET)) == ([METRO], [])

    browser.find_element(By.LINK_TEXT, "Events").click()
    find("input[name=q]").send_keys("onerror\n")
    eventually(lambda: "q=onerror" in browser.current_url)
    [link] = browser.find_elements(By.CSS_SELECTOR, "a.title")
    assert link.text == SCRIPT
    link.click()
    assert find("article h3").text == find("h1").text == SCRIPT
    assert (
        browser.execute_script("return document.querySelectorAll('main script, img').length") == 0
    )

    browser.find_element(By.LINK_TEXT, "Review").click()
    browser.find_element(By.XPATH, f"//li[contains(., '{QUAKE}')]//button[@class='post']").click()
    shows(f"Post anyway: {QUAKE}")
    eventually(lambda: world.telegram.headlines() == [METRO, QUAKE])
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
