import time

import pytest

from service.store.lease import LEASE_KEY, Lease
from service.store.memory import MemoryStore
from service.store.protocol import AddMember, Claim, Conflict, Put
from service.store.redis import RedisStore
from tests.world.programs import RedisServer, eventually, free_port


def test_a_claim_is_a_literal_set_nx_ex(redis_server):
    with redis_server.client.monitor() as monitor:
        RedisStore(redis_server.url, "p:").commit([Claim("seen", "token", 604_800)])
        commands = (entry["command"] for entry in monitor.listen())
        assert next(c for c in commands if c.startswith("SET")) == "SET p:seen token NX EX 604800"


def test_an_index_gets_its_expiry_once_a_batch(redis_server):
    store, client = RedisStore(redis_server.url, "p:"), redis_server.client
    store.commit([AddMember("ledger", str(number), number, 60) for number in range(3000)])
    assert client.info("commandstats")["cmdstat_expire"]["calls"] == 1
    assert (client.zcard("p:ledger"), client.ttl("p:ledger") > 0) == (3000, True)


def test_a_lease_is_renewed_until_it_is_released():
    store = MemoryStore(time.time)
    lease = Lease(store, Claim(LEASE_KEY, "mine", 2))
    time.sleep(2.5)
    with pytest.raises(Conflict):
        Lease(store, Claim(LEASE_KEY, "theirs", 2))
    lease.release()
    assert store.values([LEASE_KEY]) == [None]


def test_a_file_that_is_no_database_fails_the_pass_and_is_kept(world):
    file, text = world.folder / "store.db", "my notes\n" * 100
    file.write_text(text)
    assert "store.db cannot be used" in world.run().error
    assert file.read_text() == text


def test_a_store_of_a_later_format_is_refused(world):
    world.runner().services.store.commit([Put("format", "99", 60)])
    world.hot_list("青岚市地铁5号线开通")
    assert "upgrade hotbrief" in world.run().error
    assert world.telegram.posts == []


@pytest.fixture
def cluster(tmp_path):
    """One node, which serves no slot yet."""

    def started():
        """Another test may take either of its ports before it does."""
        bus = ("--cluster-port", str(free_port()))
        server = RedisServer(tmp_path, "--cluster-enabled", "yes", *bus)
        return server.is_running and server

    yield (server := eventually(started))
    server.stop()


def test_a_redis_cluster_is_refused_by_name_even_without_info(world, cluster):
    command = cluster.client.execute_command
    command("CLUSTER", "ADDSLOTS", *range(16_384))
    eventually(lambda: "cluster_state:ok" in command("CLUSTER", "INFO"))
    command("ACL", "SETUSER", "default", "-info")
    world.settings["store"]["url"], world.settings["language"] = cluster.url, "en"
    world.hot_list("青岚市地铁5号线开通")
    for name, status in (("doctor", 1), ("run", 1), ("serve", 2)):
        done = world.cli(name)
        assert done.returncode == status
        assert "Redis Cluster is not supported" in done.stdout + done.stderr
    assert (world.telegram.posts, cluster.client.dbsize()) == ([], 0)


@pytest.mark.parametrize("database", ["0", "1"])
def test_a_cluster_that_refuses_in_other_words_is_named_too(world, cluster, database):
    world.settings["store"]["url"] = cluster.url.removesuffix("0") + database
    world.hot_list("青岚市地铁5号线开通")
    assert "Redis Cluster is not supported" in world.run().error


def test_serve_starts_while_redis_is_down_and_needs_no_info(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.hot_list("青岚市地铁5号线开通")
    redis_server.stop()
    service = world.serve()
    assert service.trigger()["status"] == "failed"
    redis_server.start()
    redis_server.client.execute_command("ACL", "SETUSER", "default", "-info")
    assert service.trigger()["status"] == "succeeded"
