"""English that arrives as plain text: from the store, a library or the system.

`reasons` knows it by its template, and so can translate it. The first that matches is taken.
"""

SUBJECT_TEMPLATES = (
    "source {name}",
    "channel {name}: “{title}”",
    "channel {name}",
    "keywords of channel {name}",
    "watches of channel {name}",
    "backlog of {name}",
    "posts in {name}",
    "digest {name} of {date}",
    "digest {name}",
    "articles of digest {name}",
    "folder of digest {name}",
    "keywords of digest {name}",
    "sections of digest {name}",
    "model {name}",
    "search {name}",
    "search",
    "passes",
    "configuration",
    # Only `doctor` has these.
    "alert chat",
    "alert url",
    "alerts",
    "briefs",
    "commands",
    "interests",
    "keywords",
    "overviews",
    "pass",
    "server",
    "store",
    "time zone",
    "watches",
)

_CATEGORY_TEMPLATES = (
    *("tech", "finance", "policy", "world", "safety"),
    *("society", "science", "sports", "entertainment"),
    "the site's label {label}",
    "the word {words}",
    "the words {words}",
    "its wording",
    "the model",
)

# A brief's faults are stored as the model was told them.
_BRIEF_TEMPLATES = (
    "the number “{words}” is not in the cited evidence",
    "the date “{words}” is not in the cited evidence",
    "the quotation “{words}” is not in the cited evidence",
    "the name “{words}” is not in the cited evidence",
    "the cited evidence denies “{words}”",
    "the cited evidence gives the figure “{words}” for something else",
    "the cited evidence does not deny it: “{words}”",
    "the cited evidence says the opposite of “{words}”",
    "in the cited evidence, “{words}” is only planned, expected or alleged",
    "in “{words}”, the roles are the other way round in the cited evidence",
    "nothing in the cited evidence says “{words}”",
    "there is no evidence numbered {n}",
    "what is said of “{words}” is not what the cited evidence says",
    "the link or handle “{words}” is not allowed",
    "the markup “{words}” is not allowed",
    "the summary only rewords the headline",
    "a second reader finds that “{words}” does not follow from the cited evidence",
    "the sentence that ends “{words}” is cut off",
    "not a JSON object",
    "the summary says nothing",
)

_SERVICE_TEMPLATES = (
    *("Feishu", "WeCom", "DingTalk", "the webhook", "the mail server", "it"),
    *("Bocha", "Zhipu"),
    "Weibo's login wall",
    "Weibo asks for a login",
    "Zhihu's captcha",
    "Zhihu asks for a login",
    "Bilibili's risk control",
    "a Cloudflare challenge",
    "redirected to a login page",
    "Redis may forget recent posts in a crash",
    "set `appendonly yes`",
    "Redis may evict what was posted",
    "set `maxmemory-policy noeviction`",
)

_SYSTEM_TEMPLATES = (
    "[Errno {n}] {cause}",
    "No such file or directory",
    "Permission denied",
    "Is a directory",
    "Not a directory",
    "File exists",
    "No space left on device",
    "Read-only file system",
    "Name or service not known",
    "Temporary failure in name resolution",
    "Network is unreachable",
    "Connection refused",
    "Connection reset by peer",
    "All connection attempts failed",
    "Server disconnected without sending a response.",
    *("ConnectError", "ConnectTimeout", "ConnectionRefusedError", "ProxyError"),
    *("ReadError", "ReadTimeout", "RemoteProtocolError", "TimeoutError"),
    "connection lost",
    "its name lookup hangs",
    "timed out",
    "Error {n} connecting to {address}. {cause}.",
    "unable to open database file",
    "file is not a database",
    "database is locked",
    "database or disk is full",
)

_PYDANTIC_TEMPLATES = (
    "it should be a valid integer, unable to parse string as an integer",
    "it should be a valid integer, got a number with a fractional part",
    "it should be a valid integer",
    "it should be a valid number, unable to parse string as a number",
    "it should be a valid number",
    "it should be a finite number",
    "it should be a valid boolean, unable to interpret input",
    "it should be a valid boolean",
    "it should be a valid string",
    "it should be a valid list",
    "it should be a valid dictionary",
    "it should be greater than or equal to {n}",
    "it should be greater than {n}",
    "it should be less than or equal to {n}",
    "it should be {choices} or {last}",
    "String should have at least 1 character",
    "String should have at most {n} characters",
    "Tuple should have at most {n} items after validation, not {count}",
)

_TOML_TEMPLATES = (
    "{cause} (at line {line}, column {column})",
    "{cause} (at end of document)",
    "Invalid statement",
    "Invalid value",
    "Invalid initial character for a key part",
    "Invalid hex value",
    "Invalid date or datetime",
    "Expected newline or end of document after a statement",
    "Expected '=' after a key in a key/value pair",
    "Expected ']' at the end of a table declaration",
    "Expected ']]' at the end of an array declaration",
    "Expected {mark}",
    "Found invalid character {mark}",
    "Illegal character {mark}",
    "Cannot overwrite a value",
    "Cannot declare {table} twice",
    "Cannot mutate immutable namespace {table}",
    "Cannot redefine namespace {table}",
    "Duplicate inline table key {key}",
    "Unclosed array",
    "Unclosed inline table",
    "Unterminated string",
    "Unescaped '\\' in a string",
    "Escaped character is not a Unicode scalar value",
)

_PATTERN_TEMPLATES = (
    "missing ), unterminated subpattern",
    "unbalanced parenthesis",
    "unterminated character set",
    "nothing to repeat",
    "multiple repeat",
    "min repeat greater than max repeat",
    "bad escape (end of pattern)",
    "bad escape {mark}",
    "bad character range {marks}",
    "unknown extension {marks}",
)

# From `channels` and `scrapers`, which cannot import `Invalid`.
_LOADING_TEMPLATES = (
    "write one URL; give each service a channel of its own",
    'Apprise does not accept it; write one such as "feishu://TOKEN"',
    "{module} cannot be loaded: {error}",
    "{module} must set SCRAPER = Scraper(...)",
)

TEMPLATES = (
    *_CATEGORY_TEMPLATES,
    *_BRIEF_TEMPLATES,
    *_SERVICE_TEMPLATES,
    *_SYSTEM_TEMPLATES,
    *_PYDANTIC_TEMPLATES,
    *_TOML_TEMPLATES,
    *_PATTERN_TEMPLATES,
    *_LOADING_TEMPLATES,
)

FIELDS = ("cause", "why", "how", "faults", "category", "sign", "whom", "app", "engine")
"""The values of a reason that may hold one. A title or a name never does."""
