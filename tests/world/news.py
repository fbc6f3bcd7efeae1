"""Invented headlines. Only the first two are one event."""

METRO, METRO_REWORDED = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了"
QUAKE, ROCKET, BRIDGE = "澄川县发生4.8级地震", "星槎三号卫星发射成功", "望江大桥完成合龙"
