import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from math import inf
from typing import Any

import redis
from redis.backoff import ConstantBackoff
from redis.exceptions import AskError, ClusterCrossSlotError, ClusterDownError
from redis.retry import Retry

from service.store.protocol import (
    AddMember,
    Claim,
    Conflict,
    Delete,
    Entry,
    Put,
    PutFields,
    RemoveMember,
    Renew,
    StoreError,
    TrimMembers,
    Unsupported,
    Write,
)

_PAGE = 1000
_CODES = (
    ((redis.AuthenticationError, redis.exceptions.NoPermissionError), "redis_login"),
    (redis.ReadOnlyError, "redis_replica"),
    ((redis.ConnectionError, redis.TimeoutError), "unreachable"),
)
# A script, because MULTI cannot look before it writes. A claim that already holds our own
# token passes, so that the batch can be repeated after a lost reply.
_COMMIT = """
if KEYS[1] and redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
local commands = {}
for page = 2, #ARGV do
    for _, command in ipairs(cjson.decode(ARGV[page])) do commands[#commands + 1] = command end
end
for _, command in ipairs(commands) do
    if command[1] == 'SET' and command[4] == 'NX' then
        local owner = redis.call('GET', command[2])
        if owner and owner ~= command[3] then return 0 end
    end
end
for _, command in ipairs(commands) do redis.call(unpack(command)) end
return 1
"""

_json = json.JSONEncoder(ensure_ascii=False).encode


class RedisStore:
    """Uses only commands that Redis 6.2 has."""

    def __init__(self, url: str, prefix: str) -> None:
        self._prefix = prefix
        self._redis: Any = redis.Redis.from_url(
            url,
            decode_responses=True,
            protocol=2,
            socket_connect_timeout=2,
            socket_timeout=5,
            retry=Retry(ConstantBackoff(0.1), retries=1),
        )

    def values(self, keys: Sequence[str]) -> list[str | None]:
        with _as_store_error():
            return list(self._redis.mget([self._prefix + key for key in keys])) if keys else []

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        with _as_store_error(), self._redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.hgetall(self._prefix + key)
            return list(pipeline.execute())

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        with _as_store_error():
            return list(self._redis.zrangebyscore(self._prefix + key, low, high, withscores=True))

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        keys, token = ([self._prefix + guard.key], guard.token) if guard else ([], "")
        # A page at a time: as Python lists, a first pass's commands take tens of megabytes.
        pages = [self._encoded(writes[at : at + _PAGE]) for at in range(0, len(writes), _PAGE)]
        with _as_store_error():
            if not self._redis.eval(_COMMIT, len(keys), *keys, token, *pages):
                raise Conflict("another pass holds the lease")

    def entries(self) -> Iterator[Entry]:
        with _as_store_error():
            pattern = re.sub(r"[*?\[\]\\]", r"\\\g<0>", self._prefix) + "*"
            keys = sorted(set(self._redis.scan_iter(pattern, count=_PAGE)))
            for start in range(0, len(keys), _PAGE):
                yield from self._entries(keys[start : start + _PAGE])

    def cautions(self) -> list[str]:
        try:
            server = self._redis.info()
        except redis.RedisError:  # a hosted Redis may not allow it
            return []
        cautions = []
        if not server.get("aof_enabled", 1):
            cautions.append("Redis may forget recent posts in a crash: set `appendonly yes`")
        if server.get("maxmemory") and server.get("maxmemory_policy") != "noeviction":
            cautions.append("Redis may evict what was posted: set `maxmemory-policy noeviction`")
        return cautions

    def _encoded(self, writes: Sequence[Write]) -> bytes:
        commands = (c for write in writes for c in _commands(write, self._prefix + write.key))
        return _json([list(map(str, command)) for command in commands]).encode()

    def _entries(self, keys: Sequence[str]) -> Iterator[Entry]:
        with self._redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.type(key)
            readers = {
                "hash": pipeline.hgetall,
                "zset": partial(pipeline.zrange, start=0, end=-1, withscores=True),
            }
            for key, kind in zip(keys, pipeline.execute(), strict=True):
                readers.get(kind, pipeline.get)(key).ttl(key)
            answers = pipeline.execute()
        for key, content, seconds in zip(keys, answers[::2], answers[1::2], strict=True):
            if seconds > 0:  # it has not expired meanwhile
                yield Entry(key.removeprefix(self._prefix), content, seconds)

    def close(self) -> None:
        self._redis.close()


def _commands(write: Write, key: str) -> list[tuple[object, ...]]:
    match write:
        case Renew():
            return [("EXPIRE", key, write.seconds)]
        case Claim():
            return [("SET", key, write.token, "NX", "EX", write.seconds)]
        case Put():
            return [("SET", key, write.value, "EX", write.seconds)]
        case PutFields():
            return [("HSET", key, *chain(*write.fields.items())), ("EXPIRE", key, write.seconds)]
        case Delete():
            return [("DEL", key)]
        case AddMember():
            return [("ZADD", key, write.score, write.member), ("EXPIRE", key, write.seconds)]
        case RemoveMember():
            return [("ZREM", key, write.member)]
        case TrimMembers():
            return [("ZREMRANGEBYSCORE", key, "-inf", write.up_to)]


@contextmanager
def _as_store_error() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        if _is_from_cluster(error):
            fix = "set `store.url` to a Redis with cluster mode off"
            raise Unsupported("Redis Cluster is not supported", fix) from error
        code = next((code for kind, code in _CODES if isinstance(error, kind)), "redis")
        raise StoreError("Redis cannot be used: {cause}", code=code, cause=str(error)) from error


def _is_from_cluster(error: redis.RedisError) -> bool:
    """Told by its refusals, because a hosted Redis may not allow INFO."""
    is_about_slots = isinstance(error, AskError | ClusterCrossSlotError | ClusterDownError)
    return is_about_slots or "not allowed in cluster mode" in str(error)  # of SELECT
