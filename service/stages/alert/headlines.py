"""For each kind of notice, by language."""

HEADLINES = {
    "trouble": {"zh": "⚠️ hotbrief 出现故障", "en": "⚠️ hotbrief has a fault"},
    "reminder": {"zh": "⏰ hotbrief 的故障仍在持续", "en": "⏰ hotbrief still has a fault"},
    "recovered": {"zh": "✅ hotbrief：以下项目已恢复", "en": "✅ hotbrief: these have recovered"},
    "tokens": {
        "zh": "⚠️ hotbrief 今日模型用量已达上限，午夜前的消息只引用原文",
        "en": "⚠️ hotbrief has spent today's tokens, so posts quote their evidence until midnight",
    },
    "doubt": {
        "zh": "❓ hotbrief：以下消息可能未送达，不会重发",
        "en": "❓ hotbrief: these posts may not have arrived, and will not be sent again",
    },
    "resent": {
        "zh": "❓ hotbrief：以下消息将重发，可能出现两次",
        "en": "❓ hotbrief: these posts are sent again, and may appear twice",
    },
    "failed": {"zh": "🚫 hotbrief：以下消息被拒收", "en": "🚫 hotbrief: these posts were refused"},
    "draft": {
        "zh": "📝 hotbrief：有一期简报等待批准",
        "en": "📝 hotbrief: a digest awaits approval",
    },
    "moved": {
        "zh": "↪️ hotbrief：群组已迁移，消息改发新地址；请更新 chat",
        "en": "↪️ hotbrief: a chat has moved and posts follow it; please update `chat`",
    },
}
