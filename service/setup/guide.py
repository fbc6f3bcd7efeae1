"""Asks for what the flags left out, and checks each answer."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import click

from channels.channel import SendError
from channels.group_bots import BOTS
from scrapers.text import one_line
from service.common.calls import CallError
from service.common.reasons import (
    N_,
    Fault,
    Reason,
    Text,
    at_key,
    cleaned,
    phrase,
    reason_of,
    words_of,
)
from service.common.timing import wall_clock
from service.config.load import ConfigError
from service.config.secrets import Redactor, masked_address
from service.context.wiring import group_bot
from service.doctor.bot import bot_name, recent_chats, require_posting
from service.doctor.finding import failure
from service.setup.answers import KEYED_ENGINES, Answers
from service.setup.ollama import pulled_models
from service.setup.search import try_search
from service.setup.talk import choose, prompt, show, spoken, tell

_Step = Callable[[Answers], Answers]
_FINDING_CHATS = N_(
    "Add the bot to your channel as an administrator that may post. "
    "For alerts, also send the bot /start from your own account."
)
# Errors name settings, but here the user has flags.
_BOT_FLAGS = {
    "`telegram.token`": "--bot-token",
    "`api_url`": "--telegram-url",
    "`telegram.api_url`": "--telegram-url",
    "`telegram.proxy`": "--proxy",
    "`chat`": N_("its name or id"),
}
_ADDRESS = N_("`url` and `proxy`")
_GROUP_FLAGS = {_ADDRESS: N_("the network, and --group-url")}
_OLLAMA_FLAGS = {_ADDRESS: N_("that it runs, and --ollama-url")}
_SEARCH_FLAGS = {_ADDRESS: N_("the network, and --search-url"), "`api_key`": "--search-key"}
_ENGINES = {
    "duckduckgo": phrase("needs no key, but a proxy in mainland China"),
    **dict.fromkeys(KEYED_ENGINES, phrase("needs an API key, and no proxy in mainland China")),
}


class CheckFailed(Fault):
    """The message names the fix, and never a secret."""


@dataclass(frozen=True)
class Guide:
    asks: bool
    checks: bool
    has_channels: bool = False
    """Some were imported, so no bot is needed."""

    def complete(self, answers: Answers) -> Answers:
        """Raises `ConfigError` or `CheckFailed`, unless it can ask again."""
        if not answers.bot_token and (answers.chat or answers.alert_chat) and not self.asks:
            raise ConfigError("a chat needs --bot-token, or HOTBRIEF_TELEGRAM__TOKEN")
        if answers.search_key and answers.search not in KEYED_ENGINES:
            raise ConfigError("--search-key needs --search bocha, or --search zhipu")
        if (answers.group_secret or answers.group_kind) and not answers.group_url:
            raise ConfigError("--group-secret and --group-kind need --group-url")
        flags, answers = answers, replace(answers, search="", search_key="")
        # No question can mend the other flags, so their faults come first.
        replace(answers, bot_token="", chat="", alert_chat="", group_url="").settings()
        if self.asks and answers.group_url:
            answers = _ask_about_group(answers)
        given = answers.bot_token or (
            not (answers.chat or answers.alert_chat) and (answers.group_url or self.has_channels)
        )
        answers = self._settle(answers, bool(given), partial(_ask_bot, flags), self._check_bot)
        if answers.bot_token:
            answers = self._chats(answers)
        else:
            answers = replace(answers, chat="", alert_chat="")
            if not (answers.group_url or self.has_channels):
                tell("With no bot, posts go to the terminal.")
        return self._search(self._model(answers), flags)

    def _settle(
        self, answers: Answers, given: str | bool, ask: _Step, check: Callable[[Answers], None]
    ) -> Answers:
        while True:
            if self.asks and not given:
                answers = ask(answers)
            try:
                check(answers)
                return answers
            except (ConfigError, CheckFailed) as error:
                if not self.asks:
                    raise
                click.secho(spoken(words_of(error)), fg="red")
                given = ""

    def _check_bot(self, answers: Answers) -> None:
        answers = replace(answers, chat="", alert_chat="")
        if answers.group_url:
            self._check_group(answers)
        telegram = answers.settings().telegram
        if self.checks and telegram.token:
            with _calling(answers):
                tell("The bot is {name}.", name=one_line(bot_name(telegram)))

    def _check_group(self, answers: Answers) -> None:
        if answers.bot_kind not in BOTS:
            template = "the bot's address does not name its app; --group-kind takes {kinds:, }"
            raise ConfigError(template, kinds=tuple(BOTS))
        bot = group_bot(answers.settings().channels[0], wall_clock)
        if self.checks:
            with _calling(answers, "", answers.group_url, _GROUP_FLAGS):
                bot.ping(is_thorough=False)
            tell("{whom} answers. `doctor --send` will test the bot with a message.", whom=bot.whom)

    def _chats(self, answers: Answers) -> Answers:
        alert_chat, answers = answers.alert_chat, replace(answers, alert_chat="")
        has_another = answers.group_url or self.has_channels
        if has_another and not (answers.chat or self.asks):  # the bot is only for alerts
            answers = replace(answers, alert_chat=alert_chat)
            return self._settle(answers, alert_chat, self._ask_alert_chat, self._check_chat)
        if not (answers.chat or self.asks):
            tell(_FINDING_CHATS)
            self._list_chats(answers)
            raise ConfigError("name the channel with --chat, and yourself with --alert-chat")
        if not answers.chat:
            click.echo()
            tell(_FINDING_CHATS)
        answers = self._settle(answers, answers.chat, self._ask_chat, self._check_chat)
        answers = replace(answers, alert_chat=alert_chat)
        return self._settle(answers, alert_chat, self._ask_alert_chat, self._check_chat)

    def _ask_chat(self, answers: Answers) -> Answers:
        answers = replace(answers, chat="")
        question = phrase("Channel (a number above, @name or id; Enter looks again)")
        while not (chat := choose(question, self._list_chats(answers))):
            pass
        return replace(answers, chat=chat)

    def _ask_alert_chat(self, answers: Answers) -> Answers:
        chats = self._list_chats(replace(answers, alert_chat=""))
        question = phrase("Chat for alerts (a number above, or your id; Enter for none)")
        return replace(answers, alert_chat=choose(question, chats))

    def _list_chats(self, answers: Answers) -> list[str]:
        if not self.checks:
            return []
        try:
            chats = recent_chats(answers.settings().telegram)
        except SendError:
            tell("Telegram does not list the bot's chats; another program may be using it.")
            return []
        ids = [f"@{c.username}" if c.username and c.type != "private" else str(c.id) for c in chats]
        names = (
            f"{i} {c.type}: {c.title or c.first_name}" for i, c in zip(ids, chats, strict=True)
        )
        show(phrase("Chats that the bot has heard from lately"), list(names))
        return ids

    def _check_chat(self, answers: Answers) -> None:
        """The one that was answered last."""
        settings = answers.settings()
        chat = settings.alerts.chat or settings.channels[0].chat
        if self.checks and chat:
            with _calling(answers, chat):
                require_posting(settings.telegram, chat)

    def _model(self, answers: Answers) -> Answers:
        pulled: list[str] | None = None
        if self.checks:
            url = str(answers.settings().models[0].url)
            try:
                subject = phrase("{kind} at {place}", kind="Ollama", place=masked_address(url))
                with _calling(answers, subject, url, _OLLAMA_FLAGS):
                    pulled = pulled_models(url)
            except CheckFailed as error:
                if answers.model:
                    raise
                click.echo(f"\n{spoken(words_of(error))}")
                tell("With no model, posts quote their evidence.")
                return answers
        if pulled is not None and not answers.model:
            show(phrase("Ollama's models" if self.asks else "Ollama's models, for --model"), pulled)

        def ask(answers: Answers) -> Answers:
            question = phrase("Model for briefs (a number above, or a name; Enter for none)")
            return replace(answers, model=choose(question, pulled or ()))

        return self._settle(answers, answers.model, ask, partial(_check_model, pulled))

    def _search(self, answers: Answers, flags: Answers) -> Answers:
        """Last, and never the only question, for scripts that know only the others."""
        answers = replace(answers, search=flags.search, search_key=flags.search_key)
        if not flags.search and all((flags.bot_token, flags.chat, flags.alert_chat, flags.model)):
            return answers
        if self.asks and flags.search and not flags.search_key:
            answers = _ask_search_key(answers)
        return self._settle(answers, flags.search, _ask_search, self._check_search)

    def _check_search(self, answers: Answers) -> None:
        if answers.search not in ("", *_ENGINES):
            raise ConfigError("choose one of {kinds:, }", kinds=tuple(_ENGINES))
        settings = answers.settings()
        if self.checks and answers.search in KEYED_ENGINES:
            with _calling(answers, answers.search.title(), answers.search_url, _SEARCH_FLAGS):
                try_search(settings)
            tell("{engine} accepts the key.", engine=answers.search.title())


def _ask_bot(flags: Answers, answers: Answers) -> Answers:
    tell("Posts can go to Telegram, or to a group in Feishu, WeCom or DingTalk.")
    question = phrase(
        "Bot token from @BotFather, or a group bot's address (hidden; Enter for no bot)"
    )
    token = prompt(question, hide_input=True)
    answers = replace(
        answers,
        bot_token="",
        group_url=flags.group_url,
        group_kind=flags.group_url and answers.group_kind,
        group_secret=flags.group_url and answers.group_secret,
    )
    if "://" in token:
        group = replace(answers, group_url=token, group_kind="", group_secret="", proxy=flags.proxy)
        return _ask_about_group(group)
    if not token:
        return replace(answers, proxy=flags.proxy)
    template = "Proxy for Telegram and search, as {example} (Enter for none)"
    if answers.proxy:
        template = "Proxy for Telegram and search, as {example} (Enter keeps {proxy}, - drops it)"
    kept = masked_address(answers.proxy)
    proxy = prompt(phrase(template, example="http://127.0.0.1:7890", proxy=kept))
    return replace(answers, bot_token=token, proxy="" if proxy == "-" else proxy or answers.proxy)


def _ask_about_group(answers: Answers) -> Answers:
    while answers.bot_kind not in BOTS:
        show(phrase("Apps"), list(BOTS))
        kind = choose(phrase("The bot's app (a number above)"), list(BOTS))
        answers = replace(answers, group_kind=kind.lower())
    if answers.group_secret or not BOTS[answers.bot_kind].can_sign:
        return answers
    question = phrase("Signing secret, from the bot's security settings (hidden; Enter for none)")
    return replace(answers, group_secret=prompt(question, hide_input=True))


def _ask_search(answers: Answers) -> Answers:
    show(phrase("Search engines"), [at_key(kind, needs) for kind, needs in _ENGINES.items()])
    try:
        kind = choose(
            phrase("Search engine (a number above; Enter for duckduckgo)"), list(_ENGINES)
        )
    except click.Abort as abort:
        # The end of input is no reason to lose the other answers, as Ctrl-C is.
        if answers.search or not isinstance(abort.__context__, EOFError):
            raise
        kind = ""
    return _ask_search_key(replace(answers, search=kind.lower(), search_key=""))


def _ask_search_key(answers: Answers) -> Answers:
    if answers.search not in KEYED_ENGINES:
        return answers
    key = prompt(
        phrase("{engine} API key (hidden)", engine=answers.search.title()), hide_input=True
    )
    return replace(answers, search_key=key)


def _check_model(pulled: Sequence[str] | None, answers: Answers) -> None:
    name = answers.settings().models[0].name
    if name and pulled is not None:
        names = {spelling for n in pulled for spelling in (n, n.removesuffix(":latest"))}
        if name.lower() not in map(str.lower, names):
            has = one_line(", ".join(pulled)) or phrase("none")
            template = "run `ollama pull {name}` first; Ollama has {names}"
            raise CheckFailed(template, name=shlex.quote(name), names=has)


@contextmanager
def _calling(
    answers: Answers,
    subject: Text = "",
    url: str | None = None,
    flags: Mapping[str, str] = _BOT_FLAGS,
) -> Iterator[None]:
    settings = answers.settings()
    try:
        yield
    except (SendError, CallError) as error:
        dialled = (settings.telegram.proxy or settings.telegram.api_url) if url is None else url
        cause = cleaned(reason_of(error), Redactor(settings))
        found = failure(cause, {"": phrase("check it, or try again")}, dialled)
        detail, step = one_line(spoken(found.detail), 300), one_line(spoken(found.fix))
        text = spoken(Reason("check", "{detail}", "{step}", detail=detail, step=step))
        for setting, flag in flags.items():
            text = text.replace(spoken(phrase(setting)), spoken(phrase(flag)))
        raise CheckFailed(
            "{key}: {cause}" if subject else "{cause}", key=subject, cause=text
        ) from None
