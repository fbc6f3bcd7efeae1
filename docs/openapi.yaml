openapi: 3.1.0
info:
  title: hotbrief
  version: "1"
  description: One call runs one pass, in Dify's workflow protocol. api.md explains the fields.
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []
paths:
  /v1/workflows/run:
    post:
      summary: Run one pass
      parameters:
        - {name: strict, in: query, description: Makes a failed pass a 502., schema: {type: boolean}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                inputs: {$ref: "#/components/schemas/Inputs"}
                response_mode: {enum: [blocking, streaming]}
                user: {type: string}
      responses:
        "200":
          description: The pass has ended, even if it failed; or its events as they come.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Answer"}}
            text/event-stream: {schema: {type: string}}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "502":
          description: The pass failed, and `strict` is set.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Answer"}}
  /v1/workflows/run/{pass_id}:
    get:
      summary: Look up a pass
      parameters:
        - {name: pass_id, in: path, required: true, schema: {type: string, format: uuid}}
      responses:
        "200":
          description: Its report, with `inputs` as a JSON string.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Report"}}
        "401": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
  /v1/hot:
    get:
      summary: What is listed now
      parameters:
        - {name: source, in: query, description: "Sources or groups, with commas.", schema: {type: string}}
        - {name: category, in: query, schema: {type: string}}
        - {name: direction, in: query, schema: {enum: [new, rising, falling, steady]}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
      responses:
        "200":
          description: One object for each event, the hottest first.
          headers:
            X-Total-Count: {description: How many events match., schema: {type: integer}}
            X-Last-Pass: {description: "When the last pass to end began, if any has.", schema: {type: string, format: date-time}}
            X-Unread: {description: "The sources that are left out, as no recent pass could read them: percent-encoded, with commas.", schema: {type: string}}
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/HotEvent"}}}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
  /v1/trend:
    get:
      summary: Some words over the retained days
      parameters:
        - {name: q, in: query, required: true, schema: {type: string, minLength: 1, maxLength: 200}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: The events that were last listed come first.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Trend"}}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      summary: Whether the process answers
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json: {schema: {type: object, properties: {status: {const: ok}}}}
  /metrics:
    get:
      summary: Prometheus metrics
      responses:
        "200":
          description: In the text format.
          content:
            text/plain: {schema: {type: string}}
        "401": {$ref: "#/components/responses/Error"}
  /feeds/{kind}/{name}.{form}:
    get:
      summary: A channel or a digest as a feed
      security: [{feedKey: []}, {}]
      parameters:
        - {name: kind, in: path, required: true, schema: {enum: [channels, digests]}}
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: form, in: path, required: true, schema: {enum: [rss, atom, json]}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, default: 50}}
      responses:
        "200":
          description: The newest entries first, 500 at most.
          content:
            application/rss+xml: {}
            application/atom+xml: {}
            application/feed+json: {}
        "304": {description: It has not changed since the `If-None-Match` tag.}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
  /feeds/{kind}/{name}.html:
    get:
      summary: One day of a channel or a digest, as a page to read
      security: [{feedKey: []}, {}]
      parameters:
        - {name: kind, in: path, required: true, schema: {enum: [channels, digests]}}
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: date, in: query, description: The latest by default., schema: {type: string, format: date}}
        - {name: page, in: query, schema: {type: integer, minimum: 1, default: 1}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        "304": {description: It has not changed since the `If-None-Match` tag.}
        "400": {$ref: "#/components/responses/Page"}
        "401": {$ref: "#/components/responses/Page"}
        "404": {$ref: "#/components/responses/Page"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "`server.token`"}
    feedKey: {type: apiKey, in: query, name: key, description: "`feeds.key`"}
  responses:
    Page:
      description: A page for a person, with the day's content or the error's cause.
      content:
        text/html: {}
    Error:
      description: The message names the cause.
      content:
        application/json:
          schema:
            type: object
            required: [code, message, status]
            properties: {code: {type: string}, message: {type: string}, status: {type: integer}}
  schemas:
    Inputs:
      type: object
      properties:
        dry_run: {type: boolean}
        sources: {type: [array, string], items: {type: string}}
        digest: {type: [boolean, string]}
        digest_date: {type: string, format: date}
    Answer:
      type: object
      required: [task_id, workflow_run_id, data]
      properties:
        task_id: {type: string}
        workflow_run_id: {type: string}
        data: {$ref: "#/components/schemas/Report"}
    Report:
      type: object
      properties:
        id: {type: string}
        workflow_id: {type: string}
        status: {enum: [running, succeeded, partial-succeeded, failed]}
        outputs: {$ref: "#/components/schemas/Outputs"}
        error: {type: [string, "null"]}
        elapsed_time: {type: number}
        total_tokens: {type: integer}
        total_steps: {type: integer}
        exceptions_count: {type: integer}
        created_at: {type: integer}
        finished_at: {type: [integer, "null"]}
    Outputs:
      type: object
      properties:
        sources: {type: integer}
        scraped: {type: integer}
        new: {type: integer}
        selected: {type: integer}
        posted: {type: integer}
        dry_run: {type: boolean}
        posts: {type: array, items: {type: object, required: [channel, event, title, text]}}
        calls: {type: array, items: {type: object, required: [task, model, prompt, tokens, seconds]}}
        problems: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}}
        left_out:
          description: For each list above that was cut short, how many entries it lacks.
          type: object
          additionalProperties: {type: integer}
    HotEvent:
      type: object
      properties:
        event: {type: string, description: Its id.}
        title: {type: string, description: Untrusted text from the web.}
        url: {type: string, description: "Empty if there is none, or it is private."}
        lists: {type: array, items: {$ref: "#/components/schemas/Place"}}
        left: {type: array, items: {type: string}, description: The sources that it has left within the hour.}
        category: {type: [string, "null"]}
        value: {type: [number, "null"], description: "Its news value, from 0 to 3."}
        heat: {type: number, description: The sum over its sites of what each rank is worth.}
        first_seen: {type: string, format: date-time}
        direction: {enum: [new, rising, falling, steady]}
        posted: {type: boolean}
        read_at: {type: string, format: date-time, description: The last reading of its lists.}
    Place:
      type: object
      properties:
        source: {type: string}
        label: {type: string}
        rank: {type: [integer, "null"], description: Null where position means nothing.}
        earlier_rank: {type: [integer, "null"], description: The one that `direction` compares with.}
        title: {type: string}
        url: {type: string}
    Trend:
      type: object
      properties:
        query: {type: string}
        last_pass:
          type: [object, "null"]
          properties: {at: {type: string, format: date-time}, age_seconds: {type: integer}}
        total: {type: integer, description: The events before `limit`. The days count them all.}
        first_seen: {type: [string, "null"], format: date-time}
        first_on: {type: array, items: {type: string}, description: The sources that first had a title with the words.}
        sparkline: {type: string, description: One character for each day.}
        days: {type: array, items: {$ref: "#/components/schemas/Day"}}
        events: {type: array, items: {$ref: "#/components/schemas/TrendEvent"}}
    Day:
      type: object
      properties:
        date: {type: string, format: date}
        events: {type: integer}
        hours_listed: {type: number, description: The sum over its events.}
        passes: {type: integer}
    TrendEvent:
      type: object
      properties:
        event: {type: string}
        title: {type: string}
        url: {type: string}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        hours_listed: {type: number}
        best_rank: {type: [integer, "null"]}
        first_on: {type: array, items: {type: string}, description: The sources that had it in its first pass.}
        lists: {type: array, items: {$ref: "#/components/schemas/Stay"}}
        posted: {type: boolean}
    Stay:
      type: object
      properties:
        source: {type: string}
        label: {type: string}
        best_rank: {type: [integer, "null"]}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        hours_listed: {type: number}
