import asyncio
import ssl
import threading
from email import message_from_bytes, policy

import trustme
from aiosmtpd.smtp import SMTP, AuthResult

USERNAME, PASSWORD = "news@sender.example", "stand-in-password"
AUTHORITY = trustme.CA()


class MailServer:
    """aiosmtpd with real TLS. `replies[verb]` is a reply, or an async function that gives one.

    With `last_words`, it says them to a wrong login and hangs up, as QQ Mail does.
    """

    def __init__(self, security="starttls", name="127.0.0.1"):
        self.envelopes, self.replies, self.last_words = [], {}, ""
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        AUTHORITY.issue_cert(name).configure_cert(context)
        self.security = security
        self._loop = asyncio.new_event_loop()

        def session():
            return SMTP(
                self,
                hostname="mail.example",
                tls_context=context if security == "starttls" else None,
                require_starttls=security == "starttls",
                authenticator=self._log_in,
                auth_require_tls=security == "starttls",
                loop=self._loop,
            )

        listening = self._loop.create_server(
            session, "127.0.0.1", 0, ssl=context if security == "tls" else None
        )
        self._listener = self._loop.run_until_complete(listening)
        self.port = self._listener.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def settings(self):
        where = {"host": "127.0.0.1", "port": self.port, "security": self.security}
        return where | {"username": USERNAME, "password": PASSWORD, "to": ["me@reader.example"]}

    @property
    def letters(self):
        return [message_from_bytes(e.content, policy=policy.default) for e in self.envelopes]

    def _log_in(self, server, session, envelope, mechanism, given):
        is_known = (given.login.decode(), given.password.decode()) == (USERNAME, PASSWORD)
        if self.last_words and not is_known:
            server.transport.write(f"{self.last_words}\r\n".encode())
            server.transport.close()
            return AuthResult(success=False, handled=True)
        return AuthResult(success=is_known, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        if not session.authenticated:
            return "530 Authentication required"
        envelope.mail_from = address
        return await self._reply("MAIL", server)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return "550 No such user" if address.startswith("nobody@") else "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.envelopes.append(envelope)
        return await self._reply("DATA", server)

    async def _reply(self, verb, server):
        reply = self.replies.get(verb, "250 OK")
        return await reply(server) if callable(reply) else reply

    async def _stop(self):
        self._listener.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def trust_the_authority(monkeypatch, folder):
    AUTHORITY.cert_pem.write_to_path(folder / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))


async def drip(server):
    """A reply that never ends, and never lets a read time out."""
    while True:
        await server.push("250-wait")
        await asyncio.sleep(0.05)


async def hang_up(server):
    server.transport.abort()
    return "250 OK"
