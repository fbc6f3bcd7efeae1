import re
from pathlib import Path

import yaml

from service.api.request import _Inputs
from tests.world.programs import TRIGGER_TOKEN

SPEC = yaml.safe_load((Path(__file__).parents[3] / "docs/openapi.yaml").read_text())
SCHEMAS = {
    name: set(schema["properties"]) for name, schema in SPEC["components"]["schemas"].items()
}


def test_every_route_but_the_consoles_is_described(world):
    served = {
        (re.sub(r"<[^>]*:(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in world.app().url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if not rule.endpoint.startswith("console.")
    }
    assert served == {
        (path, method) for path, methods in SPEC["paths"].items() for method in methods
    }


def test_the_schemas_have_the_fields_of_a_real_answer(world):
    world.hot_list("青岚市地铁5号线开通")
    client, headers = (
        world.app().test_client(),
        {"Authorization": f"Bearer {TRIGGER_TOKEN}"},
    )
    answer = client.post("/v1/workflows/run", headers=headers).json
    [hot], trend = (
        client.get(path, headers=headers).json for path in ("/v1/hot", "/v1/trend?q=地铁")
    )
    assert {
        "Inputs": set(_Inputs.model_fields),
        "Answer": set(answer),
        "Report": set(answer["data"]),
        "Outputs": set(answer["data"]["outputs"]),
        "HotEvent": set(hot),
        "Place": set(hot["lists"][0]),
        "Trend": set(trend),
        "Day": set(trend["days"][0]),
        "TrendEvent": set(trend["events"][0]),
        "Stay": set(trend["events"][0]["lists"][0]),
    } == SCHEMAS
