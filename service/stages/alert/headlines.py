from service.common.reasons import Reason, worded

_TEMPLATES = {
    "trouble": "⚠️ hotbrief has a fault",
    "reminder": "⏰ hotbrief still has a fault",
    "recovered": "✅ hotbrief: these have recovered",
    "tokens": "⚠️ hotbrief has spent today's tokens, so posts quote their evidence until midnight",
    "doubt": "❓ hotbrief: these posts may not have arrived, and will not be sent again",
    "resent": "❓ hotbrief: these posts are sent again, and may appear twice",
    "failed": "🚫 hotbrief: these posts were refused",
    "unreadable": "🧩 hotbrief has set aside records that it could not read, and goes on",
    "draft": "📝 hotbrief: a digest awaits approval",
    "paused": "⏸ hotbrief is still paused; resume it with /resume or on the console",
    "conflict": "⚠️ hotbrief cannot receive commands",
    "moved": "↪️ hotbrief: a chat has moved and posts follow it; please update `chat`",
}


def headline_of(kind: str, language: str) -> str:
    return worded(Reason(kind, _TEMPLATES[kind]), language)
