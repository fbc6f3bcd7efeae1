import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from math import inf
from typing import Any

import redis
from redis.exceptions import AskError, ClusterCrossSlotError, ClusterDownError

from service.common.paging import pages
from service.store.protocol import (
    CLAIM_SLACK_SECONDS,
    AddMember,
    Claim,
    Conflict,
    Delete,
    Entry,
    Put,
    PutFields,
    RemoveMember,
    Rename,
    Renew,
    StoreError,
    TrimMembers,
    Unsupported,
    Write,
    WrongKind,
)
from service.store.redis_client import client_for
from service.store.shapes import SHAPES_KEY, UNRECORDED_SHAPES, shape_of

_PAGE = 2000
_SHAPES_SECONDS = 3650 * 86_400
_CODES = (
    ((redis.AuthenticationError, redis.exceptions.NoPermissionError), "redis_login"),
    (redis.ReadOnlyError, "redis_replica"),
    ((redis.ConnectionError, redis.TimeoutError), "unreachable"),
)
# A script, because MULTI cannot look before it writes, and Redis undoes nothing after an error.
# A claim that already holds our own token passes, so that the batch can be repeated after a
# lost reply. It gives 1, or 0 for a conflict, or the keys that are of the wrong kind.
_COMMIT = f"""
if KEYS[1] and redis.pcall('GET', KEYS[1]) ~= ARGV[1] then return 0 end
local commands, checked, wrong = {{}}, {{}}, {{}}
local kinds = {{HSET = 'hash', ZADD = 'zset', ZREM = 'zset', ZREMRANGEBYSCORE = 'zset'}}
for page = 2, #ARGV do
    for _, command in ipairs(cjson.decode(ARGV[page])) do commands[#commands + 1] = command end
end
for _, command in ipairs(commands) do
    local name, key = command[1], command[2]
    if name == 'SET' and command[4] == 'NX' then
        local owner = redis.pcall('GET', key)
        if owner and owner ~= command[3] then
            local left = redis.call('TTL', key)
            if left == -1 or type(owner) == 'table' then return {{key}} end
            if left > command[6] + {CLAIM_SLACK_SECONDS} then
                redis.call('EXPIRE', key, command[6])
            end
            return 0
        end
    elseif kinds[name] and not checked[key] then
        local kind = redis.call('TYPE', key).ok
        if kind ~= 'none' and kind ~= kinds[name] then wrong[#wrong + 1] = key end
    end
    if name ~= 'EXPIRE' then checked[key] = true end
end
if wrong[1] then return wrong end
for _, command in ipairs(commands) do
    if command[1] ~= 'RENAMENX' or redis.call('EXISTS', command[2]) == 1 then
        redis.call(unpack(command))
    end
end
return 1
"""

_json = json.JSONEncoder(ensure_ascii=False).encode


class RedisStore:
    """Uses only commands that Redis 6.2 has."""

    def __init__(self, url: str, prefix: str) -> None:
        self._prefix = prefix
        self._redis: Any = client_for(url)

    def values(self, keys: Sequence[str]) -> list[str | None]:
        with _as_store_error():
            return [text for page in pages(keys, _PAGE) for text in self._values(page)]

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        with _as_store_error():
            return [found for page in pages(keys, _PAGE) for found in self._ask("hgetall", page)]

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        with _as_store_error():
            return list(self._ask("zrangebyscore", [key], min=low, max=high, withscores=True)[0])

    def indexes(self, keys: Sequence[str]) -> list[list[tuple[str, float]]]:
        with _as_store_error():
            return self._ask("zrange", keys, start=0, end=-1, withscores=True)

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        keys, token = ([self._prefix + guard.key], guard.token) if guard else ([], "")
        # A page at a time: as Python lists, a first pass's commands take tens of megabytes.
        commands = _batch([*writes, *_noting_shapes(writes)], self._prefix)
        encoded = [_encoded(page) for page in pages(commands, _PAGE)]
        with _as_store_error():
            answer = self._redis.eval(_COMMIT, len(keys), *keys, token, *encoded)
        if isinstance(answer, list):
            raise WrongKind([key.removeprefix(self._prefix) for key in answer])
        if not answer:
            raise Conflict("another pass holds the lease")

    def entries(self) -> Iterator[Entry]:
        shapes = set(UNRECORDED_SHAPES)
        with suppress(WrongKind):
            shapes.update(shape for shape, _ in self.members(SHAPES_KEY))
        with _as_store_error():
            pattern = re.sub(r"[*?\[\]\\]", r"\\\g<0>", self._prefix) + "*"
            found = self._redis.scan_iter(pattern, count=_PAGE)
            keys = {key for key in found if shape_of(key.removeprefix(self._prefix)) in shapes}
            for page in pages(sorted(keys), _PAGE):
                yield from self._entries(page)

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

    def _values(self, keys: Sequence[str]) -> list[str | None]:
        full_keys = [self._prefix + key for key in keys]
        with self._redis.pipeline(transaction=False) as pipeline:
            texts, present = pipeline.mget(full_keys).exists(*full_keys).execute()
        # To MGET, a key of another kind is missing. GET refuses it.
        return list(texts) if present == len(keys) - texts.count(None) else self._ask("get", keys)

    def _ask(self, command: str, keys: Sequence[str], **options: object) -> list[Any]:
        with self._redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                getattr(pipeline, command)(self._prefix + key, **options)
            answers = list(pipeline.execute(raise_on_error=False))
        errors = {k: a for k, a in zip(keys, answers, strict=True) if isinstance(a, Exception)}
        for error in errors.values():
            if not str(error).startswith("WRONGTYPE"):
                raise error
        if errors:
            raise WrongKind(list(errors))
        return answers

    def _entries(self, keys: Sequence[str]) -> Iterator[Entry]:
        with self._redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.type(key)
            readers = {
                "string": pipeline.get,
                "hash": pipeline.hgetall,
                "zset": partial(pipeline.zrange, start=0, end=-1, withscores=True),
            }
            kinds = {k: t for k, t in zip(keys, pipeline.execute(), strict=True) if t in readers}
            for key, kind in kinds.items():
                readers[kind](key).ttl(key)
            answers = pipeline.execute()
        for key, content, seconds in zip(kinds, answers[::2], answers[1::2], strict=True):
            if seconds > 0:  # it has not expired meanwhile
                yield Entry(key.removeprefix(self._prefix), content, seconds)

    def close(self) -> None:
        self._redis.close()


def _noting_shapes(writes: Sequence[Write]) -> list[Write]:
    keys = {
        write.to if isinstance(write, Rename) else write.key
        for write in writes
        if isinstance(write, Claim | Put | PutFields | AddMember | Rename)
    }
    shapes = set(map(shape_of, keys)) - UNRECORDED_SHAPES
    return [AddMember(SHAPES_KEY, shape, 0, _SHAPES_SECONDS) for shape in shapes]


def _batch(writes: Sequence[Write], prefix: str) -> Iterator[tuple[object, ...]]:
    """An index gets its expiry once, with its last new member."""
    last = {write.key: at for at, write in enumerate(writes) if isinstance(write, AddMember)}
    for at, write in enumerate(writes):
        yield from _commands(write, prefix)
        if isinstance(write, AddMember) and last[write.key] == at:
            yield "EXPIRE", prefix + write.key, write.seconds


def _encoded(commands: Sequence[tuple[object, ...]]) -> bytes:
    text = _json([list(map(str, command)) for command in commands])
    return text.encode(errors="surrogateescape")


def _commands(write: Write, prefix: str) -> list[tuple[object, ...]]:
    key = prefix + write.key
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
        case Rename():
            to = prefix + write.to
            return [("RENAMENX", key, to), ("EXPIRE", to, write.seconds)]
        case AddMember():
            return [("ZADD", key, write.score, write.member)]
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
