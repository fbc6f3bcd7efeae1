"""Mail over SMTP: one letter a message, as HTML and as plain text."""

import json
import re
import smtplib
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr
from operator import attrgetter
from typing import Any, Literal

import httpx

from channels.attempt import Attempt
from channels.channel import NotSent, Permit, Receipt, Rejected, SendError, Unusable, always
from channels.html import to_page
from channels.keys import key_of, message_key
from channels.layout import as_text, lay_out
from channels.message import Message
from channels.one_way import OneWay
from channels.outline import one_line

_SUBJECT_LENGTH = 200
_SEVEN_BIT = SMTP.clone(cte_type="7bit")
_LOGIN_FIX = (
    "check `username` and `password`, which for QQ Mail and many others "
    "is an authorisation code (授权码) or an app password"
)


class _Smtp(smtplib.SMTP):
    """`login` tries each way to log in, and tells only of the last. A hang-up would hide why."""

    _refusals: tuple[smtplib.SMTPAuthenticationError, ...] = ()

    def auth(self, *arguments: Any, **options: Any) -> tuple[int, bytes]:
        try:
            return super().auth(*arguments, **options)
        except smtplib.SMTPAuthenticationError as refusal:
            self._refusals += (refusal,)
            raise

    def login(self, *arguments: Any, **options: Any) -> tuple[int, bytes]:
        try:
            return super().login(*arguments, **options)
        except OSError as fault:  # a lasting refusal says more than a passing one
            raise max(self._refusals, key=attrgetter("smtp_code"), default=fault) from None


class _SmtpOverTls(_Smtp, smtplib.SMTP_SSL):
    pass


@dataclass(frozen=True, kw_only=True)
class Email(OneWay):
    host: str
    port: int
    security: Literal["starttls", "tls", "none"]
    username: str = ""
    password: str = field(default="", repr=False)
    sender: str
    to: tuple[str, ...]
    timeout_seconds: float
    seconds_between_posts: float = 0
    clock: Callable[[], float]

    @property
    def address(self) -> str:
        return f"email:{key_of(*sorted(self.to))}"

    def render(self, message: Message) -> list[str]:
        domain = parseaddr(self.sender)[1].rpartition("@")[2]
        letter = {
            "id": f"<{message_key(message, self.address)}@{domain}>",
            # "=?" opens an encoded word, which could spell out a line break and a new header.
            "subject": one_line(message.headline)[:_SUBJECT_LENGTH].replace("=?", "= ?"),
            "text": as_text(lay_out(message, can_reply=False)),
            "html": to_page(message),
        }
        return [json.dumps(letter)]

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        letter = json.loads(part)
        attempt = Attempt("the mail server", "check `host`, `port` and `security`", permit)
        attempt.run(
            lambda: self._submit(self._mime(letter, reply_to), attempt), self.timeout_seconds
        )
        return Receipt(letter["id"])

    def _mime(self, letter: dict[str, str], reply_to: str) -> bytes:
        mail = EmailMessage(_SEVEN_BIT)
        mail["From"], mail["To"], mail["Subject"] = self.sender, self.to, letter["subject"]
        mail["Date"], mail["Message-ID"] = formatdate(self.clock(), usegmt=True), letter["id"]
        mail["Auto-Submitted"] = "auto-generated"  # no out-of-office replies
        if reply_to:
            mail["In-Reply-To"] = mail["References"] = reply_to
        mail.set_content(letter["text"])
        mail.add_alternative(letter["html"], subtype="html")
        return mail.as_bytes()

    def _submit(self, mail: bytes, attempt: Attempt) -> None:
        try:
            with closing(self._connect()) as smtp:
                self._introduce(smtp)
                self._check(
                    smtp.mail(parseaddr(self.sender)[1]), fix="check `sender` and the login"
                )
                # All or none, so that no reader is left out unnoticed.
                for reader in self.to:
                    self._check(smtp.rcpt(reader), fix="check {reader} in `to`", reader=reader)
                attempt.leave()
                self._check(smtp.data(mail))
                with suppress(OSError):  # no answer is awaited, as none could undo the send
                    smtp.putcmd("quit")
        except ssl.SSLCertVerificationError as error:
            fix = "check `host`, or name your own authority in SSL_CERT_FILE"
            why = error.verify_message
            raise Unusable("the certificate is refused ({why})", fix=fix, why=why) from None
        except smtplib.SMTPDataError as error:
            raise self._refusal(error.smtp_code, error.smtp_error) from None
        except smtplib.SMTPAuthenticationError as error:  # its text may repeat the login
            raise self._refusal(error.smtp_code, "", _LOGIN_FIX) from None
        except smtplib.SMTPNotSupportedError as error:
            fix = "check `security`, `port` and `username`"
            raise Unusable(str(error).rstrip("."), fix=fix) from None

    def _connect(self) -> smtplib.SMTP:
        if self.security == "tls":
            context = httpx.create_ssl_context()
            return _SmtpOverTls(self.host, self.port, timeout=self.timeout_seconds, context=context)
        return _Smtp(self.host, self.port, timeout=self.timeout_seconds)

    def _introduce(self, smtp: smtplib.SMTP) -> None:
        if self.security == "starttls":
            smtp.starttls(context=httpx.create_ssl_context())
        smtp.ehlo_or_helo_if_needed()
        if self.username:
            smtp.login(self.username, self.password)

    def _check(self, reply: tuple[int, bytes], fix: str = "", **values: Any) -> None:
        code, text = reply
        if code in range(400, 600):
            raise self._refusal(code, text, fix, **values)
        if code not in range(200, 300):
            raise smtplib.SMTPException  # not an answer at all

    def _refusal(self, code: int, text: bytes | str, fix: str = "", **values: Any) -> SendError:
        """With no fix to name, it is the letter that was refused."""
        words = text.decode(errors="replace") if isinstance(text, bytes) else text
        words = re.sub(re.escape(self.password) or "(?!)", "***", words)
        kind = NotSent if code < 500 else Unusable if fix else Rejected
        values |= {"words": one_line(f"{code} {words}")[:280], "fix": fix * (code >= 500)}
        return kind("the mail server says {words}", **values)
