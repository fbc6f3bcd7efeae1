"""Takes the README's pictures, of invented news: python -m pytest tests/pictures.py"""

import base64
import threading
from datetime import datetime
from pathlib import Path

from waitress import create_server

from tests.service.console.test_now_on_a_phone import Phone

IMAGES = Path(__file__).parents[1] / "docs/images"
QUAKE, REWORDED = "澄川县发生4.8级地震", "澄川4.8级地震 暂无伤亡报告"
METRO, ROCKET, BRIDGE = (
    "青岚市地铁5号线今日开通",
    "星槎三号卫星发射成功",
    "栖霞湾跨海大桥因大风临时封闭",
)
ECHO, DRAMA = "星槎三号卫星总设计师谈研制历程", "新剧云间客大结局 主演发文"
REPORT = {
    "title": QUAKE,
    "text": "澄川县今天7时12分发生4.8级地震，震源深度12公里。县应急管理局称暂无人员伤亡报告。",
    "url": "https://chengchuan.example/quake",
}
# Weibo and Baidu, each hour.
HOURS = (
    ([ROCKET, METRO, DRAMA], [METRO, ROCKET]),
    ([ROCKET, METRO, DRAMA, QUAKE], [METRO, ROCKET, REWORDED]),
    ([ROCKET, QUAKE, METRO, DRAMA], [METRO, ROCKET, REWORDED]),
    ([QUAKE, ROCKET, METRO, DRAMA], [METRO, REWORDED, ROCKET]),
    ([QUAKE, BRIDGE, METRO, ROCKET], [BRIDGE, METRO, ROCKET]),
    ([QUAKE, BRIDGE, METRO, ROCKET, ECHO], [BRIDGE, METRO, ROCKET, REWORDED]),
    ([BRIDGE, METRO, QUAKE, ROCKET, ECHO], [BRIDGE, METRO, ROCKET, REWORDED]),
    ([BRIDGE, METRO, QUAKE, ECHO, ROCKET], [BRIDGE, METRO, ROCKET, REWORDED]),
)


def save(browser, name, box, scale):
    clip = {**box, "scale": scale}
    options = {"clip": clip, "captureBeyondViewport": True}
    picture = browser.execute_cdp_cmd("Page.captureScreenshot", options)["data"]
    (IMAGES / name).write_bytes(base64.b64decode(picture))


def test_take_the_pictures(world, browser, in_chinese):
    world.now = datetime.fromisoformat("2030-03-04T06:00:00+08:00").timestamp()
    world.channel["min_score"] = 0.5
    world.settings["models"] = []
    world.search.articles = lambda query: [REPORT] * ("澄川" in query)
    for weibo, baidu in HOURS:
        world.hot_list(*weibo)
        rows = [{"title": title} for title in baidu]
        world.source(
            "baidu", "newsnow", {"status": "success", "items": rows}, ranked=True, label="百度"
        )
        world.run(hours_later=1)
    # In this process, to keep the invented morning's clock.
    server = create_server(world.app(), host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    phone = Phone(browser)
    phone.sign_in(f"http://127.0.0.1:{server.effective_port}/events?q=澄川")
    phone.find("a.title").click()
    phone.shows(QUAKE, "h1")
    save(browser, "post.png", phone.find("article.post").rect, 2)

    screen = {"width": 680, "height": 900, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    card = phone.find(".card").rect
    box = {"x": 0, "y": 0, "width": 680, "height": card["y"] + card["height"] + 12}
    save(browser, "console.png", box, 1.5)
    server.close()
